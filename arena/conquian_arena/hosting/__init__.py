"""One bot's process: its sandbox, gRPC stream, clock and output."""
