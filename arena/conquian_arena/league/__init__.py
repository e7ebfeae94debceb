"""A league folder: settings, intake, the store, the schedule and runs."""
