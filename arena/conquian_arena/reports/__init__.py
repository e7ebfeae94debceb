"""Results as rows, frames, words and JSON, made once for the API, the terminal and the web."""
