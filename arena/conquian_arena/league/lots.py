"""The next few blocks' worth of deals, from which each free worker gets what suits it best."""

from collections.abc import Container, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from conquian_arena.league.store import Table
from conquian_arena.records.totals import seated
from conquian_arena.records.work import Place

_AHEAD = 4  # full blocks' worth of lots that are cut in advance
_PATIENCE = 2 * _AHEAD  # and that may overtake the first of them
_LIGHTEST = 1 / 32


class Lot(NamedTuple):
    table: Table
    rotation: int
    deals: Sequence[int]
    weight: float = 1.0  # its share of a full block
    layer: int = 0  # of the agenda; no lot overtakes one of another layer


class _Waiting(NamedTuple):
    lot: Lot
    places: list[Place]
    weight: float
    joined: float  # the weight that had been taken when it joined


class Lots:
    """A start costs as much as hundreds of quick games, so a worker keeps to the bots it has.

    Lots leave only a little out of order, since a deal is rated once all its rotations are in.
    """

    def __init__(self, source: Iterator[Lot]) -> None:
        self._source = source
        self._waiting: list[_Waiting] = []
        self._taken = 0.0

    def take(self, warm: Container[Place]) -> Lot | None:
        """The earliest of the lots that need the fewest processes besides those that are `warm`."""
        waiting = self._waiting
        ahead = sum([each.weight for each in waiting])
        while ahead < _AHEAD and (lot := next(self._source, None)):
            waiting.append(self._entry(lot))
            ahead += waiting[-1].weight
        if not waiting:
            return None
        index = 0
        if self._taken - waiting[0].joined < _AHEAD + _PATIENCE:
            layer = takewhile(lambda each: each.lot.layer == waiting[0].lot.layer, waiting)
            warmth = [sum([place in warm for place in each.places]) for each in layer]
            index = warmth.index(max(warmth))
        self._taken += waiting[index].weight
        return waiting.pop(index).lot

    def put_back(self, lot: Lot) -> None:
        """It is the next to be taken."""
        self._waiting.insert(0, self._entry(lot)._replace(joined=float("-inf")))

    def _entry(self, lot: Lot) -> _Waiting:
        bots = seated(lot.table.lineup, lot.rotation)
        places = [Place(bot, seat) for seat, bot in enumerate(bots)]
        return _Waiting(lot, places, max(lot.weight, _LIGHTEST), self._taken)
