"""The gRPC contract's constants and values, in a module that can be imported without protobuf."""

from collections.abc import Sequence
from typing import NamedTuple

from conquian._rule_sets import RULE_SETS
from conquian.rules import OPTIONS, Rules

VERSION = 1
SERVICE, METHOD = "conquian.v1.Referee", "Play"
KEY_HEADER = "conquian-key"  # the call's metadata that repeats CONQUIAN_KEY
MAX_MESSAGE = 4 << 20
REPLY_AFTER = 0.005  # seconds of work before replying; unanswered questions are asked again
PRINT_LIMIT = 8 << 10  # bytes of output that are kept for one question

KIND_EXCEPTION, KIND_MEMORY, KIND_NO_MOVE = 1, 2, 3


class Failure(NamedTuple):
    """The message of this name."""

    kind: int
    message: str
    trace: str = ""
    place: str = ""
    missing_package: str = ""


def decode_rules(fields: Sequence[int]) -> Rules:
    """Read the fields of a `Rules` message. Its enums count from 1, in the order of our words."""
    game, *numbers = fields
    name = tuple(RULE_SETS)[game - 1]
    if not RULE_SETS[name].has_options:
        return Rules.from_dict({"name": name})
    options: dict[str, object] = {"name": name}
    for (option, valid), number in zip(OPTIONS.items(), numbers, strict=True):
        options[option] = valid[number - 1] if isinstance(valid[0], str) else number
    return Rules.from_dict(options)
