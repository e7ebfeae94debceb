"""The SDK's values as protobuf messages, and the terms of the stream. Not public."""

import signal

from conquian.wire.reading import decode_view, read_referee_message
from conquian.wire.values import (
    decode_move,
    decode_result,
    decode_rules,
    encode_move,
    encode_result,
    encode_rules,
)
from conquian.wire.writing import (
    encode_history,
    encode_options,
    encode_question,
    encode_request,
    encode_sight,
    encode_view,
    question_start,
)

__all__ = [
    "decode_move",
    "decode_result",
    "decode_rules",
    "decode_view",
    "encode_history",
    "encode_move",
    "encode_options",
    "encode_question",
    "encode_request",
    "encode_result",
    "encode_rules",
    "encode_sight",
    "encode_view",
    "question_start",
    "read_referee_message",
]

PROTOCOL = 1
SERVICE, METHOD = "conquian.v1.Referee", "Play"
MAX_MESSAGE = 4 << 20
REPLY_AFTER = 0.005  # seconds of work; later questions are asked again, each with a whole clock
PRINT_LIMIT = 8 << 10  # of the log for one question
WHERE_SIGNAL = signal.SIGUSR1  # has a Python bot print its stack, before it is ended
