"""What runs in a bot's process: loading the bot, its streams, and its end of the gRPC stream."""
