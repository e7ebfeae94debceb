"""Writes a league's static site."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from conquian_arena import coach
from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import League
from conquian_arena.league.store import Selection
from conquian_arena.ranking.head_to_head import Pair
from conquian_arena.referee.replay import BadRecord
from conquian_arena.web.listing import PAGE_SIZE, Listing, Row, forfeits_of, reviewed_games
from conquian_arena.web.output import draft_for
from conquian_arena.web.overview import Overview, progress
from conquian_arena.web.pages import Pages, assets
from conquian_arena.web.sample import Sample, usual_sample

Counting = Callable[[int], AbstractContextManager[Callable[[int], None]]]
"""Given about how many replays there are, a function to tell how many are done."""


class Written(NamedTuple):
    bots: int
    replays: int
    sample: int  # deals for each pairing
    size: int  # bytes


def write_site(
    league: League, out: Path, *, title: str, sample: int | None, counting: Counting
) -> Written:
    """One moment of the league, even if a run is adding to it."""
    with draft_for(out) as draft, league.store.database.transaction(write=False):
        site = _Site(league, title, sample)
        with counting(site.sample.most_games) as watch:
            size = sum((draft / name).write_bytes(data) for name, data in site.files(watch))
    return Written(len(site.overview.listed), site.replays, site.deals, size)


class _Site:
    def __init__(self, league: League, title: str, deals: int | None) -> None:
        self._folder, self._store = league.folder, league.store
        self.overview = overview = Overview(self._store.tallies.totals())
        self.deals = usual_sample(overview) if deals is None else deals
        self.replays = 0
        done = progress(overview.totals.entrants, self._store.tables.all())
        self._pages = Pages(title, overview, league.settings, done, sample=self.deals)
        self._forfeits = {id: forfeits_of(self._store, bot) for id, bot in overview.listed.items()}
        self._reviewed = reviewed_games(self._folder)
        quoted = [
            row.id
            for by_kind in self._forfeits.values()
            for listing in by_kind.values()
            for row in listing.rows
        ]
        self.sample = Sample(self._store, overview, self.deals, [*self._reviewed, *quoted])
        self._ids = {(bot.name, bot.version): bot.id for bot in overview.totals.entrants}
        self._deals_of: defaultdict[Pair, list[list[Row]]] = defaultdict(list)

    def files(self, watch: Callable[[int], None]) -> Iterator[tuple[str, bytes]]:
        # The replays come first, since the other pages list them.
        for name, page in chain(self._replays(watch), self._pairings(), self._bots()):
            yield name, page.encode()
        yield "index.html", self._pages.standings().encode()
        yield "head-to-head.html", self._pages.head_to_head().encode()
        yield from ((f"static/{name}", data) for name, data in assets().items())

    def _replays(self, watch: Callable[[int], None]) -> Iterator[tuple[str, str]]:
        for games in self.sample.deals():
            for game in games:
                review = coach.saved(self._folder, game.id) if game.id in self._reviewed else None
                try:
                    yield f"games/{game.id}.html", self._pages.replay(game, games, review)
                except BadRecord as error:
                    raise ArenaError(
                        f"The record of game {game.id} is damaged, so no site was written: {error} "
                        "`conquian verify` checks the whole league."
                    ) from None
            rows = [Row.of(game, self._reviewed) for game in games]
            seats = zip(rows[0].bots, rows[0].versions, strict=True)
            for pair in self.overview.pairs_at(tuple(self._ids[seat] for seat in seats)):
                self._deals_of[pair].append(rows)
            self.replays += len(games)
            watch(self.replays)

    def _pairings(self) -> Iterator[tuple[str, str]]:
        overview = self.overview
        totals = dict.fromkeys(overview.pairings, 0)
        for tally in overview.totals.games:
            for pair in overview.pairs_at(tally.seats):
                totals[pair] += tally.games
        for pair, total in totals.items():
            bots = (overview.listed[id] for id in pair)
            bot, other = sorted(bots, key=lambda bot: overview.numbers[bot.name])
            games = Listing([row for deal in self._deals_of[pair] for row in deal], total)
            yield overview.pairing_address(bot, other), self._pages.pairing(bot, other, games)

    def _bots(self) -> Iterator[tuple[str, str]]:
        """A bot's page lists its reviewed games, then a deal against each opponent in turn."""
        for number, bot in self.overview.by_number.items():
            by_opponent = [deals for pair, deals in self._deals_of.items() if bot.id in pair]
            deals = [deal for layer in zip_longest(*by_opponent) for deal in layer if deal]
            deals.sort(key=lambda deal: not any(row.reviewed for row in deal))
            rows = list(dict.fromkeys(row for deal in deals for row in deal))
            games = Listing(rows[:PAGE_SIZE], self._store.games.count(Selection(bots={bot.id})))
            yield f"bots/{number}.html", self._pages.bot(bot, games, self._forfeits[bot.id])
