"""`conquian similar`: pairs of bots that share code, or that choose the same unusual moves."""
