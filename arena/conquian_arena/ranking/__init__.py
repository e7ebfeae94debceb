"""Ratings and tests of strength, worked out from counts of results."""
