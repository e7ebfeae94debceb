"""A league: its folder, its settings, submitting to it, and a run."""
