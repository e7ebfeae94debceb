"""Rules and moves as protobuf messages, and back. The engine writes and reads the views."""

import signal
from typing import Any

from conquian._engine.bits import card_numbered
from conquian._engine.codes import code_of
from conquian.errors import ConquianError
from conquian.moves import Move, move_of
from conquian.rules import Rules
from conquian.v1 import arena_pb2 as pb

WHERE_SIGNAL = signal.SIGUSR1  # makes a Python bot print its stack, before it is killed

_KINDS = {
    Move.PASS: pb.Move.KIND_PASS,
    Move.FORCE: pb.Move.KIND_FORCE,
    Move.DRAW: pb.Move.KIND_DRAW,
}
_CARDLESS = {kind: move for move, kind in _KINDS.items()}


def encode_rules(rules: Rules) -> pb.Rules:
    fields: dict[str, Any] = {"players": rules.players} | rules.to_dict()
    fields["game"] = fields.pop("name")
    fields |= {key: f"{key}_{word}".upper() for key, word in fields.items() if type(word) is str}
    return pb.Rules(**fields)


def decode_rules(message: pb.Rules) -> Rules:
    if message.game == pb.Rules.GAME_CLASSIC:
        return Rules.classic()

    def word(enum: Any, number: int) -> str:
        return str(enum.Name(number).partition("_")[2]) if number in enum.values() else "unknown"

    return Rules.from_dict(
        {
            "name": word(pb.Rules.Game, message.game),
            "scoring": word(pb.Rules.Scoring, message.scoring),
            "pickup": word(pb.Rules.Pickup, message.pickup),
        }
        | {key: getattr(message, key) for key in ("players", "turnovers", "target", "max_rounds")}
    )


def encode_move(move: Move) -> pb.Move:
    if move in _KINDS:
        return pb.Move(kind=_KINDS[move])
    meld: Any = [card.index + 1 for card in move.meld]
    discard: Any = move.discard.index + 1 if move.discard else 0
    return pb.Move(kind=pb.Move.KIND_CARDS, meld=meld, discard=discard)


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
