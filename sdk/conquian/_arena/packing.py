"""The rounds that a league stored, as the SDK's values. `_native/packing.py` has the format."""

from collections.abc import Iterator

from conquian._native.packing import packed_rounds
from conquian.cards import CARD_OF, Card
from conquian.moves import Move, move_of

_CARDS = tuple(CARD_OF.values())


def unpack_rounds(
    data: bytes, players: int
) -> Iterator[tuple[tuple[Card, ...], tuple[Move, ...], tuple[int, ...]]]:
    """Each round's pack, moves and points. Damage raises ValueError."""
    try:
        for pack, moves, points in packed_rounds(data, players):
            yield tuple(map(_CARDS.__getitem__, pack)), tuple(map(move_of, moves)), points
    except LookupError:
        raise ValueError("unknown card or move") from None
