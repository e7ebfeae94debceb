"""Which bots sit together, in what order, and for how many deals. The same input, the same plan."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations
from random import Random

from conquian_arena.records.totals import Lineup, seated

# A strip's bots meet each opponent in turn, and fit a worker's idle pool with room for those.
_STRIP = 8
# At how many tables a pair meets: six gives each of their relative seatings an equal share, with
# three seats and with four.
_MEETINGS = 6

_Table = tuple[int, ...]  # a lineup as places in `bots`, the lowest first


def plan(
    bots: Sequence[int], seats: int, deals: int, existing: Mapping[Lineup, int]
) -> dict[Lineup, int]:
    """The lineups to add or extend so that each pair of `bots` shares at least `deals` deals.

    `existing` and the result both give a lineup's total of deals. The result is in play order.
    """
    if len(bots) < seats:
        return {}
    place = {bot: index for index, bot in enumerate(bots)}
    seating = _Seating(len(bots), seats)
    written: dict[_Table, Lineup] = {}
    for lineup, played in existing.items():
        places = tuple(place.get(bot, -1) for bot in lineup)
        seating.add(places, played)
        if -1 not in places:
            written[seated(places, places.index(min(places)))] = lineup

    added: Counter[_Table] = Counter()
    if seats == 2:
        tables = _pairs(seating, deals)
    elif seats == len(bots):
        tables = _one_company(seating, deals)
    else:
        tables = _mixed_companies(seating, deals)
    for table, more in tables:
        added[table] += more
        seating.add(table, more)

    # Larger tables that follow each other in this order share most of their bots.
    order = list(added) if seats == 2 else sorted(added, key=sorted)
    lineups = ((written.get(t) or tuple(bots[index] for index in t), added[t]) for t in order)
    return {lineup: existing.get(lineup, 0) + more for lineup, more in lineups}


class _Seating:
    """How many deals each pair has shared, and how far apart they sat."""

    def __init__(self, bots: int, seats: int) -> None:
        self.bots = bots
        self.seats = seats
        self.shared = [[0] * bots for _ in range(bots)]
        self._spans = [(i, j, j - i) for i, j in combinations(range(seats), 2)]
        self._apart = [[[0] * bots for _ in range(bots)] for _ in range(seats)]

    def add(self, table: Sequence[int], deals: int) -> None:
        """Count a table. A bot that no longer plays has the place -1."""
        for i, j, gap in self._spans:
            a, b = table[i], table[j]
            if a >= 0 and b >= 0:
                self.shared[a][b] += deals
                self.shared[b][a] += deals
                self._apart[gap][a][b] += deals
                self._apart[-gap][b][a] += deals

    def rarest_order(self, company: Sequence[int]) -> _Table:
        """The order round the table that these bots have sat in least."""
        first, *others = sorted(company)
        return min(((first, *rest) for rest in permutations(others)), key=self._familiarity)

    def _familiarity(self, table: _Table) -> int:
        return sum([self._apart[gap][table[i]][table[j]] for i, j, gap in self._spans])


# Each generator relies on `plan` counting a table before it asks for the next.


def _pairs(seating: _Seating, deals: int) -> Iterator[tuple[_Table, int]]:
    for start in range(0, seating.bots, _STRIP):
        for b in range(start + 1, seating.bots):
            for a in range(start, min(start + _STRIP, b)):
                if (missing := deals - seating.shared[a][b]) > 0:
                    yield (a, b), missing


def _one_company(seating: _Seating, deals: int) -> Iterator[tuple[_Table, int]]:
    """Everyone sits at every table, so only the order changes."""
    everyone = range(seating.bots)
    missing = deals - min(seating.shared[a][b] for a, b in combinations(everyone, 2))
    orders = 2 if seating.seats == 3 else 6
    for part in range(orders):
        if (more := (missing + orders - 1 - part) // orders) > 0:
            yield seating.rarest_order(everyone), more


def _mixed_companies(seating: _Seating, deals: int) -> Iterator[tuple[_Table, int]]:
    """Seat the bot that lacks the most deals, then each time whoever those seated lack most."""
    shared = seating.shared
    lacking = [sum(deals - n for n in row if n < deals) - deals for row in shared]
    if not any(lacking):
        return

    import numpy as np  # a league with nothing to plan does without its import time

    depth = -(-deals // _MEETINGS)

    def worth(a: int, b: int) -> float:
        # Deals that would not be surplus come first, then the pair that has met least.
        missing = deals - shared[a][b]
        return -np.inf if a == b else 2 * deals * min(max(missing, 0), depth) + missing

    everyone = range(seating.bots)
    worths = np.array([[worth(a, b) for b in everyone] for a in everyone])
    lack = np.array(lacking)
    # Ties are broken by a fixed noise, or the same companies would form again and again.
    rng = Random(0)
    noise = np.array([rng.random() for _ in range(8 * seating.bots)])

    while lack[first := int(lack.argmax())] > 0:
        offset = int(rng.random() * 7 * seating.bots)
        appeal = noise[offset : offset + seating.bots].copy()
        company = [first]
        while len(company) < seating.seats:
            appeal += worths[company[-1]]
            company.append(int(appeal.argmax()))
        missing = {(a, b): deals - shared[a][b] for a, b in combinations(company, 2)}
        more = min(depth, max(missing.values()))
        yield seating.rarest_order(company), more
        for (a, b), wanted in missing.items():
            worths[a, b] = worths[b, a] = worth(a, b)
            if wanted > 0:
                lack[a] -= min(wanted, more)
                lack[b] -= min(wanted, more)
