"""A sample of a league's games, small enough to publish."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from conquian._arena import rule_set
from conquian_arena.ranking.pairings import Pair
from conquian_arena.records.games import GameRecord
from conquian_arena.records.totals import seated
from conquian_arena.reports.words import count
from conquian_arena.site.overview import Overview
from conquian_arena.store import Lineup, Store

_MOST_USUAL_DEALS = 12
_MOST_LOSSES = 3
_ALL_SERVED = 600  # with up to this many pairings, each side of each one gets a loss
_PAIRINGS_A_DEAL = 5  # the pages of this many pairings take the room of one deal's replays

_Deal = tuple[Lineup, int]  # a lineup, and the number of one of its deals


class SampleSize(NamedTuple):
    deals: int  # the first, of each pairing
    losses: int  # the first, of each bot to an opponent
    opponents: int | None = None  # for how many of a bot's opponents; None for all

    def __str__(self) -> str:
        losses = "first loss" if self.losses == 1 else f"first {self.losses} losses"
        whom = "each opponent" if self.opponents is None else count(self.opponents, "opponent")
        deals = "deal" if self.deals == 1 else f"{self.deals:,} deals"
        parts = [f"the first {deals} of each pairing"] if self.deals else []
        if self.losses:
            parts.append(f"each bot's {losses} to {whom}")
        return ", ".join([*parts, "some forfeits and every reviewed game"])


def sample_size(overview: Overview, deals: int | None) -> SampleSize:
    """Choose the sample's size: by default, one that keeps a site quick to build and upload."""
    if deals is not None:
        return SampleSize(deals, min(deals, _MOST_LOSSES))
    rules, pairings = overview.totals.rules, len(overview.pairings)
    room = rule_set(rules).site_replays // rules.players
    room -= max(pairings - _ALL_SERVED, 0) // _PAIRINGS_A_DEAL
    room *= rules.players * (rules.players - 1) // 2  # a deal serves each pair at its table
    for deals in range(_MOST_USUAL_DEALS, 0, -1):
        size = sample_size(overview, deals)
        if (size.deals + 2 * size.losses) * pairings <= room:
            return size
    if pairings <= _ALL_SERVED or 2 * pairings <= room:
        return SampleSize(0, 1)
    return SampleSize(0, 1, max(room // len(overview.listed), 1))


class Sample:
    """The deals that `size` asks for, and those of the `wanted` games.

    Deals are random, so the first ones are a fair sample, and links to them outlast more play.
    Each comes with all its rotations, so that a replay can always lead to the others.
    """

    def __init__(
        self, store: Store, overview: Overview, size: SampleSize, wanted: Iterable[str]
    ) -> None:
        self._games, self._overview = store.games, overview
        self._pairs = {lineup: overview.pairs_at(lineup.bots) for lineup in store.lineups.all()}
        places = {*self._first_deals(size.deals), *self._first_losses(size)}
        places.update(filter(None, map(store.games.place_of, wanted)))
        self._places = sorted(places)
        self.most_games = overview.totals.rules.players * len(places)
        self.pairs = {pair for lineup, _ in places for pair in self._pairs[lineup]}

    def deals(self) -> Iterator[tuple[Lineup, list[GameRecord]]]:
        found = zip(self._places, self._games.deals(self._places), strict=True)
        return ((lineup, games) for (lineup, _), games in found if games)

    def _first_deals(self, deals: int) -> Iterator[_Deal]:
        """Yield each pairing's first deals. A lineup of three or four seats serves several."""
        shown, lineups = Counter[Pair](), list(self._pairs)
        for deal in range(deals):
            if not (lineups := [lineup for lineup in lineups if lineup.reached > deal]):
                break
            for lineup in lineups:
                if any(shown[pair] < deals for pair in self._pairs[lineup]):
                    shown.update(self._pairs[lineup])
                    yield lineup, deal

    def _first_losses(self, size: SampleSize) -> Iterator[_Deal]:
        """Yield each bot's first losses: to the examples, then to those that it lost to most."""
        lineups: defaultdict[Pair, list[Lineup]] = defaultdict(list)
        for lineup, pairs in self._pairs.items():
            for low, high in pairs:
                lineups[low, high].append(lineup)
                lineups[high, low].append(lineup)
        listed = self._overview.listed
        for id, bot in listed.items():
            rows = [row for row in self._overview.card(bot).opponents if row.losses]
            rows.sort(key=lambda row: (not listed[row.standing.version_id].is_example, -row.losses))
            for other in [row.standing.version_id for row in rows[: size.opponents]]:
                yield from islice(self._losses(lineups[id, other], id, other), size.losses)

    def _losses(self, lineups: list[Lineup], bot: int, other: int) -> Iterator[_Deal]:
        for lineup in lineups:
            for deal, rotation, verdict in self._games.verdicts(lineup):
                seats = seated(lineup.bots, rotation)
                if verdict.result_between(seats.index(bot), seats.index(other)) == "loss":
                    yield lineup, deal
