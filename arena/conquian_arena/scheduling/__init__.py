"""What to play next, given the results so far."""
