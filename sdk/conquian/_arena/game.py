"""Why a move is refused, and stored rounds, in the SDK's public values."""

from collections.abc import Iterator

from conquian._engine.refusals import broken_rule
from conquian._native.packing import packed_rounds
from conquian._native.values import move_of
from conquian.cards import CARD_OF, Card
from conquian.moves import Move
from conquian.view import View

_CARDS = tuple(CARD_OF.values())


def why_illegal(view: View, move: Move) -> str:
    """The reason that `view.check(move)` gives. `move` must not be among `view.moves`."""
    return broken_rule(view.rules, view._sight, move._code)


def unpack_rounds(
    data: bytes, players: int
) -> Iterator[tuple[tuple[Card, ...], tuple[Move, ...], tuple[int, ...]]]:
    """Yield each stored round's pack, moves and points. Damage raises ValueError."""
    try:
        for pack, moves, points in packed_rounds(data, players):
            yield tuple(map(_CARDS.__getitem__, pack)), tuple(map(move_of, moves)), points
    except LookupError:
        raise ValueError("unknown card or move") from None
