"""Which bots sit together, in what order, and for how many deals. The same input, the same plan."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, permutations
from random import Random
from typing import NamedTuple

from conquian_arena.records.bots import BotVersion
from conquian_arena.records.totals import BotIds, seated
from conquian_arena.store import Lineup

# This many bots meet each opponent in turn. They and the opponent fit even a small idle budget.
_CHUNK = 8
# In how many lineups a pair meets: six gives each of their relative seatings an equal share, with
# three seats and with four.
_MEETINGS = 6

_Order = tuple[int, ...]  # a lineup as places in `bots`, the lowest first


class Group(NamedTuple):
    """Versions that are to sit together. With a `deal_set` they do so in this order."""

    bots: BotIds
    deal_set: int = 0  # the id of the set that their cards come from; 0 for cards of their own


def unordered(group: Group | Lineup) -> Group:
    """A key that is the same for a group and for each lineup that seats it."""
    return Group(tuple(sorted(group.bots)), group.deal_set)


def linking(versions: Sequence[BotVersion], unlinked: Collection[int], seats: int) -> list[Group]:
    """A group for each `unlinked` old version, with bots that play now: examples, if it can."""
    playing = sorted((bot for bot in versions if bot.playing), key=lambda bot: not bot.is_example)
    groups = []
    for old in versions:
        others = [bot.id for bot in playing if bot.name != old.name][: seats - 1]
        if old.id in unlinked and len(others) == seats - 1:
            groups.append(Group((old.id, *others)))
    return groups


def plan(
    bots: Sequence[int], seats: int, deals: int, existing: Mapping[BotIds, int]
) -> dict[BotIds, int]:
    """The lineups to add or extend so that each pair of `bots` shares at least `deals` deals.

    `existing` and the result both give a lineup's total of deals. The result is in play order.
    """
    if len(bots) < seats:
        return {}
    place = {bot: index for index, bot in enumerate(bots)}
    meetings = _Meetings(len(bots), seats)
    written: dict[_Order, BotIds] = {}
    for lineup, played in existing.items():
        places = tuple(place.get(bot, -1) for bot in lineup)
        meetings.add(places, played)
        if -1 not in places:
            written[seated(places, places.index(min(places)))] = lineup

    added: Counter[_Order] = Counter()
    if seats == 2:
        planned = _pairs(meetings, deals)
    elif seats == len(bots):
        planned = _one_group(meetings, deals)
    else:
        planned = _mixed_groups(meetings, deals)
    for order, more in planned:
        added[order] += more
        meetings.add(order, more)

    # Larger lineups that follow each other in this sequence share most of their bots.
    sequence = list(added) if seats == 2 else sorted(added, key=sorted)
    lineups = ((written.get(t) or tuple(bots[index] for index in t), added[t]) for t in sequence)
    return {lineup: existing.get(lineup, 0) + more for lineup, more in lineups}


class _Meetings:
    """How many deals each pair has shared, and how far apart they sat."""

    def __init__(self, bots: int, seats: int) -> None:
        self.bots = bots
        self.seats = seats
        self.shared = [[0] * bots for _ in range(bots)]
        self._seat_pairs = [(i, j, j - i) for i, j in combinations(range(seats), 2)]
        self._apart = [[[0] * bots for _ in range(bots)] for _ in range(seats)]

    def add(self, order: Sequence[int], deals: int) -> None:
        """Count a lineup. A bot that no longer plays has the place -1."""
        for i, j, gap in self._seat_pairs:
            a, b = order[i], order[j]
            if a >= 0 and b >= 0:
                self.shared[a][b] += deals
                self.shared[b][a] += deals
                self._apart[gap][a][b] += deals
                self._apart[-gap][b][a] += deals

    def rarest_order(self, group: Sequence[int]) -> _Order:
        """The order round the table that these bots have sat in least."""
        first, *others = sorted(group)
        return min(((first, *rest) for rest in permutations(others)), key=self._familiarity)

    def _familiarity(self, order: _Order) -> int:
        return sum([self._apart[gap][order[i]][order[j]] for i, j, gap in self._seat_pairs])


# Each generator relies on `plan` counting a lineup before it asks for the next.


def _pairs(meetings: _Meetings, deals: int) -> Iterator[tuple[_Order, int]]:
    for start in range(0, meetings.bots, _CHUNK):
        for b in range(start + 1, meetings.bots):
            for a in range(start, min(start + _CHUNK, b)):
                if (missing := deals - meetings.shared[a][b]) > 0:
                    yield (a, b), missing


def _one_group(meetings: _Meetings, deals: int) -> Iterator[tuple[_Order, int]]:
    """Everyone is in every lineup, so only the order changes."""
    everyone = range(meetings.bots)
    missing = deals - min(meetings.shared[a][b] for a, b in combinations(everyone, 2))
    orders = 2 if meetings.seats == 3 else 6
    for part in range(orders):
        if (more := (missing + orders - 1 - part) // orders) > 0:
            yield meetings.rarest_order(everyone), more


def _mixed_groups(meetings: _Meetings, deals: int) -> Iterator[tuple[_Order, int]]:
    """Seat the bot that lacks the most deals, then each time whoever those seated lack most."""
    shared = meetings.shared
    lacking = [sum(deals - n for n in row if n < deals) - deals for row in shared]
    if not any(lacking):
        return

    import numpy as np  # a league with nothing to plan does without its import time

    depth = -(-deals // _MEETINGS)

    def worth(a: int, b: int) -> float:
        # Deals that would not be surplus come first, then the pair that has met least.
        missing = deals - shared[a][b]
        return -np.inf if a == b else 2 * deals * min(max(missing, 0), depth) + missing

    everyone = range(meetings.bots)
    worths = np.array([[worth(a, b) for b in everyone] for a in everyone])
    lack = np.array(lacking)
    # Ties are broken by a fixed noise, or the same groups would form again and again.
    rng = Random(0)
    noise = np.array([rng.random() for _ in range(8 * meetings.bots)])

    while lack[first := int(lack.argmax())] > 0:
        offset = int(rng.random() * 7 * meetings.bots)
        appeal = noise[offset : offset + meetings.bots].copy()
        group = [first]
        while len(group) < meetings.seats:
            appeal += worths[group[-1]]
            group.append(int(appeal.argmax()))
        missing = {(a, b): deals - shared[a][b] for a, b in combinations(group, 2)}
        more = min(depth, max(missing.values()))
        yield meetings.rarest_order(group), more
        for (a, b), wanted in missing.items():
            worths[a, b] = worths[b, a] = worth(a, b)
            if wanted > 0:
                lack[a] -= min(wanted, more)
                lack[b] -= min(wanted, more)
