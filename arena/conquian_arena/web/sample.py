"""Which games a static site holds."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from conquian_arena.league.store import Store, Table
from conquian_arena.records.games import Game
from conquian_arena.web.overview import Overview

# A site's default size, in replays. A rummy game is about ten times as long as a classic one.
_USUAL_GAMES = {"classic": 2_700, "rummy": 400}
_MOST_USUAL_DEALS = 12


def usual_sample(overview: Overview) -> int:
    """The deals for each pairing that keep a site quick to build and to upload."""
    rules = overview.totals.rules
    pairs_in_a_deal = rules.players * (rules.players - 1) // 2
    deals = _USUAL_GAMES[rules.name] // rules.players * pairs_in_a_deal
    return min(max(deals // max(len(overview.pairings), 1), 1), _MOST_USUAL_DEALS)


class Sample:
    """The first `deals` of each pairing, and the deals of the `wanted` games.

    Deals are random, so the first ones are a fair sample, and links to them outlast more play.
    Each comes with all its rotations, so that a replay can always lead to the others.
    """

    def __init__(self, store: Store, overview: Overview, deals: int, wanted: Iterable[str]) -> None:
        self._games = store.games
        self._depths = _depths(store.tables.all(), overview, deals)
        self._wanted = sorted(set(wanted))
        self.most_games = overview.totals.rules.players * (self._depths.total() + len(self._wanted))

    def deals(self) -> Iterator[list[Game]]:
        seen = set()
        for table, depth in self._depths.items():
            for _, found in groupby(self._games.at(table, range(depth)), key=lambda row: row[0]):
                games = [game for _, _, game in found]
                seen.update([game.id for game in games])
                yield games
        for id in self._wanted:
            for game in self._games.find(id, most=1):
                if game.id == id and id not in seen:
                    games = self._games.same_deal(game)
                    seen.update([game.id for game in games])
                    yield games


def _depths(tables: list[Table], overview: Overview, deals: int) -> Counter[Table]:
    """How many deals to take from each table. One of three or four seats serves several pairs."""
    depths: Counter[Table] = Counter()
    shown: Counter[tuple[int, int]] = Counter()
    for deal in range(deals):
        tables = [table for table in tables if table.reached > deal]
        if not tables:
            break
        for table in tables:
            pairs = list(overview.pairs_at(table.lineup))
            if any(shown[pair] < deals for pair in pairs):
                shown.update(pairs)
                depths[table] += 1
    return depths
