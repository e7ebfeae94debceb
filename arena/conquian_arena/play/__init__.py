"""`conquian play`: a person against a bot."""
