"""Games, clocks and forfeits, with no I/O."""
