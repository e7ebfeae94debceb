"""The example bots. Each stands alone, so it can be copied as a starting point."""
