"""The strongest example: a folder, because it comes with weights."""
