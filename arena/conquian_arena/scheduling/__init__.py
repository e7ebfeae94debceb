"""Schedules, which choose what to play next, and the run that plays one and stores its games."""
