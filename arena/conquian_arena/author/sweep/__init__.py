"""`conquian sweep`: a race between variants of one bot."""
