"""Tallies held as arrays, since a league of 300 bots has half a million of them.

They are apart from `totals` so that a worker, which needs only verdicts, does not load NumPy.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from conquian_arena.records.totals import BotIds, DealTally, GameTally, Verdict

Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Ending = TypeVar("Ending")


@dataclass(frozen=True, eq=False)
class _Columns(Generic[Ending]):
    """The last axis of each array runs over the tallies."""

    bots: Integers  # a row of version ids for each seat, or for each place in the lineup
    endings: Sequence[Ending]  # each once
    ending: Integers  # an index into `endings`
    counts: Integers

    def total(self) -> int:
        return int(self.counts.sum())

    def seats_held(self, bots: Collection[int]) -> Integers:
        """How many of these versions sat in each tally."""
        held: Integers = np.isin(self.bots, list(bots)).sum(axis=0)
        return held

    def where(self, chosen: Mask) -> Self:
        if chosen.all():
            return self
        return replace(
            self, bots=self.bots[:, chosen], ending=self.ending[chosen], counts=self.counts[chosen]
        )

    def with_bot(self, bot: int) -> Self:
        # Row by row, since `any` along so short an axis is many times slower.
        return self.where(reduce(or_, (row == bot for row in self.bots)))

    def _rows(self) -> Iterable[tuple[BotIds, Ending, int]]:
        bots = zip(*self.bots.tolist(), strict=True)
        endings = (self.endings[index] for index in self.ending.tolist())
        return zip(bots, endings, self.counts.tolist(), strict=True)


class GameTallies(_Columns[tuple[Verdict, str | None]]):
    """A game's ending is its verdict and its kind of forfeit."""

    def __iter__(self) -> Iterator[GameTally]:
        return (GameTally(seats, *ending, games) for seats, ending, games in self._rows())


class DealTallies(_Columns[tuple[Verdict, ...]]):
    """A deal's ending is its verdicts, by rotation."""

    def __iter__(self) -> Iterator[DealTally]:
        return map(DealTally._make, self._rows())


def numbered(values: Sequence[Ending]) -> tuple[list[Ending], Integers]:
    """The distinct values, and the index of each value among them."""
    index = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return list(index), np.fromiter(map(index.__getitem__, values), np.int64, len(values))
