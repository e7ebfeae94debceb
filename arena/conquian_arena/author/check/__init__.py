"""`conquian check`: tries a bot in the sandbox, and finds its faults."""
