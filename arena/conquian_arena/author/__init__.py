"""A bot author's tools: `new`, `check`, `debug` and `sweep`."""
