"""Cards, moves, rules and results as messages, and back."""

from collections.abc import Iterable
from typing import Any

from conquian.engine import bits, codes
from conquian.errors import ConquianError
from conquian.outcome import Result
from conquian.rules import Rules
from conquian.v1 import arena_pb2 as pb

NUMBER: dict[int, Any] = {0: 0} | {card: index + 1 for card, index in bits.INDEX.items()}
CARD = {number: card for card, number in NUMBER.items()}
REAL_CARD = {number: card for number, card in CARD.items() if card}
_KINDS = {
    codes.PASS: pb.Move.KIND_PASS,
    codes.FORCE: pb.Move.KIND_FORCE,
    codes.DRAW: pb.Move.KIND_DRAW,
}
_CARDLESS = {kind: code for code, kind in _KINDS.items()}


def listed(cards: int) -> list[Any]:
    return list(bits.numbers(cards))


def mask_of(numbers: Iterable[int]) -> int:
    return sum(map(REAL_CARD.__getitem__, set(numbers)))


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


def encode_move(move: int) -> pb.Move:
    if move in _KINDS:
        return pb.Move(kind=_KINDS[move])
    discard = NUMBER[move >> codes.DISCARD_SHIFT]
    return pb.Move(kind=pb.Move.KIND_CARDS, meld=listed(move & bits.PACK), discard=discard)


def decode_move(message: pb.Move) -> int:
    """The move that a message holds. It may come from a stranger, so nothing is assumed."""
    meld, discard = message.meld[:41], message.discard
    if message.kind in _CARDLESS and not meld and not discard:
        return _CARDLESS[message.kind]
    if message.kind != pb.Move.KIND_CARDS or not (meld or discard):
        raise ConquianError("A move needs a kind, and has cards exactly when that is KIND_CARDS.")
    if discard not in CARD or not all(1 <= number <= 40 for number in meld):
        raise ConquianError("Cards are numbered from 1 to 40.")
    if len(set(meld)) != len(meld):
        raise ConquianError("A move lists a card twice.")
    return mask_of(meld) | CARD[discard] << codes.DISCARD_SHIFT


def encode_result(result: Result) -> bytes:
    return pb.Result(**result._asdict()).SerializeToString()


def decode_result(message: pb.Result) -> Result:
    forfeiter = message.forfeiter if message.HasField("forfeiter") else None
    return Result(winner_of(message), tuple(message.totals), forfeiter)


def winner_of(message: pb.Result | pb.Outcome) -> int | None:
    return message.winner if message.HasField("winner") else None
