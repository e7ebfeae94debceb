"""One bot's process: its gRPC stream, clock and output."""
