"""What the arena needs to speak gRPC with a bot's process."""

from typing import Any

from conquian._engine.bits import card_numbered
from conquian._engine.codes import code_of
from conquian._native.values import move_of
from conquian._native.wire_writing import Histories, encode_request
from conquian._runtime.lean_grpc import grpc
from conquian._runtime.protocol import KEY_HEADER, MAX_MESSAGE, METHOD, SERVICE, VERSION
from conquian.errors import ConquianError
from conquian.moves import Move
from conquian.rules import Rules
from conquian.v1 import arena_pb2 as pb

__all__ = [
    "KEY_HEADER",
    "MAX_MESSAGE",
    "METHOD",
    "SERVICE",
    "VERSION",
    "Histories",
    "decode_move",
    "encode_request",
    "encode_rules",
    "grpc",
    "pb",
]

_CARDLESS = {
    pb.Move.KIND_PASS: Move.PASS,
    pb.Move.KIND_FORCE: Move.FORCE,
    pb.Move.KIND_DRAW: Move.DRAW,
}


def encode_rules(rules: Rules) -> pb.Rules:
    fields: dict[str, Any] = {"players": rules.players} | rules.to_dict()
    fields["game"] = fields.pop("name")
    fields |= {key: f"{key}_{word}".upper() for key, word in fields.items() if type(word) is str}
    return pb.Rules(**fields)


def decode_move(message: pb.Move) -> Move:
    """The move that a message holds. It may come from a stranger, so nothing is assumed."""
    meld, discard = message.meld[:41], message.discard
    if message.kind in _CARDLESS and not meld and not discard:
        return _CARDLESS[message.kind]
    if message.kind != pb.Move.KIND_CARDS or not (meld or discard):
        raise ConquianError("A move needs a kind, and has cards exactly when that is KIND_CARDS.")
    if not 0 <= discard <= 40 or not all(1 <= number <= 40 for number in meld):
        raise ConquianError("Cards are numbered from 1 to 40.")
    if len(set(meld)) != len(meld):
        raise ConquianError("A move lists a card twice.")
    return move_of(code_of(sum(map(card_numbered, meld)), card_numbered(discard)))
