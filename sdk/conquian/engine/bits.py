"""Sets of cards as masks: four 16-bit lanes, one a suit, so that a meld test is a few shifts.

Bits 0 to 9 of a lane are the ranks from ace to king. `high` says that an ace may follow a king.
"""

from collections.abc import Iterable
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from conquian.engine import compiled

if TYPE_CHECKING:
    from conquian.engine import masks
else:
    try:
        masks = import_module(f"conquian.engine.{compiled.name()}")
    except (ImportError, OSError):
        from conquian.engine import masks

COMPILED = masks.__name__ != "conquian.engine.masks"
LANE, ACES, PACK = masks.LANE, masks.ACES, masks.PACK
each, numbers, from_numbers = masks.each, masks.numbers, masks.from_numbers
meldable, completers, lays = masks.meldable, masks.completers, masks.lays

RANKS = "A234567JQK"
SUITS = "cdhs"
CARDS = tuple(each(PACK))
INDEX = {card: index for index, card in enumerate(CARDS)}
NAMES = {card: RANKS[index % 10] + SUITS[index // 10] for card, index in INDEX.items()}

# By `bit_length`, because single bits collide badly as the keys of a dict.
_NUMBERS = bytes.maketrans(bytes(map(int.bit_length, CARDS)), numbers(PACK))


def numbers_in_order(cards: Iterable[int]) -> bytes:
    """As `numbers`, for a row of single cards."""
    return bytes(map(int.bit_length, cards)).translate(_NUMBERS)


def text(cards: int) -> str:
    return " ".join([NAMES[card] for card in each(cards)])


def _runs_in(cards: int, high: bool) -> list[int]:
    line = cards | (cards & ACES) << 10 if high else cards
    starts = line & line >> 1 & line >> 2
    longest = 10 if high else 8
    runs = []
    for start in each(starts):
        run, last = start * 3, start
        while starts & last and last < start << longest - 2:
            run |= last << 2
            last <<= 1
            runs.append((run | run >> 10 & ACES) & PACK)
    return runs


def _sets_with(card: int, cards: int) -> list[int]:
    column = cards & ACES << (card.bit_length() - 1) % 16
    if column.bit_count() < 4:
        return [column] if column.bit_count() == 3 else []
    return [column, *(column ^ other for other in each(column))]


@lru_cache(maxsize=1 << 12)
def group(cards: int, high: bool) -> tuple[int, ...] | None:
    """`cards` as separate melds, long ones preferred; None if they do not split."""
    if not cards:
        return ()
    if meldable(cards, high) != cards:
        return None
    lowest = cards & -cards
    melds = _runs_in(cards, high) + _sets_with(lowest, cards)
    for meld in sorted(melds, key=int.bit_count, reverse=True):
        if meld & lowest and (rest := group(cards ^ meld, high)) is not None:
            return (meld, *rest)
    return None


_VALUES = tuple(
    (value, ranks * ACES)
    for value, ranks in [*((rank + 1, 1 << rank) for rank in range(7)), (10, 0b111 << 7)]
)


def deadwood(cards: int) -> int:
    return sum([value * (cards & mask).bit_count() for value, mask in _VALUES])
