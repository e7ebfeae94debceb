"""The gRPC contract's constants, in a module that can be imported without protobuf."""

VERSION = 1
SERVICE, METHOD = "conquian.v1.Referee", "Play"
MAX_MESSAGE = 4 << 20
REPLY_AFTER = 0.005  # seconds of work before replying; unanswered questions are asked again
PRINT_LIMIT = 8 << 10  # bytes of output that are kept for one question
