"""What the arena needs to speak gRPC with a bot's process."""

from collections.abc import Iterable

from conquian._engine.game import Topic
from conquian._native.wire_writing import RequestWriter
from conquian._runtime.lean_grpc import grpc
from conquian._runtime.protocol import MAX_MESSAGE, METHOD, SERVICE, VERSION
from conquian._runtime.wire import WHERE_SIGNAL, decode_move, encode_rules
from conquian.outcome import Result
from conquian.v1 import arena_pb2 as pb
from conquian.view import View

__all__ = [
    "MAX_MESSAGE",
    "METHOD",
    "SERVICE",
    "VERSION",
    "WHERE_SIGNAL",
    "decode_move",
    "encode_request",
    "encode_rules",
    "grpc",
    "pb",
]


def encode_request(
    number: int, questions: Iterable[tuple[int, int, Topic, View, Result | None]], closed: list[int]
) -> bytes:
    """A serialised `RefereeMessage`. A question that has a result sends it in place of the view."""
    writer = RequestWriter(number, closed)
    for game, seed, _, view, result in questions:
        if result is None:
            writer.add_view(game, seed, view._sight, view._history, view._codes)
        else:
            writer.add_result(game, seed, result)
    return writer.finish()
