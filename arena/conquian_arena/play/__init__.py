"""A person against a bot, in a terminal or a browser: `conquian play`, and Play on a host."""
