"""`conquian new`: a bot to start from."""
