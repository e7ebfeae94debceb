"""Code generated from `arena.proto` by `make proto`."""
