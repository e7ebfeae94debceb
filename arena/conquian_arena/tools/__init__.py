"""The work behind a bot author's tools."""
