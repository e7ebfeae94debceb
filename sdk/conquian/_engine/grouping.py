"""A table as separate melds, for showing it. The rules ask only whether it splits: see `melds`."""

from functools import lru_cache

from conquian._engine.bits import ACES, PACK, each
from conquian._engine.melds import meldable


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
