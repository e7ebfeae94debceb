"""Writes a league's static site."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from conquian_arena import coach
from conquian_arena.coach.kept import reviewed_games
from conquian_arena.errors import ArenaError
from conquian_arena.finals.report import all_finals, replays_of
from conquian_arena.finals.stored import final_games
from conquian_arena.kit.files import kit_files
from conquian_arena.league.deadlines import announced_settings
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.own_games import WITHHELD, is_withheld
from conquian_arena.league.recent import runs_folder
from conquian_arena.ranking.pairings import Pair
from conquian_arena.records.games import GameRecord
from conquian_arena.records.runs import Progress, counter
from conquian_arena.referee.replay import BadRecord
from conquian_arena.reports.history import points_by_bot
from conquian_arena.reports.listing import GameRow, game_row, result_for
from conquian_arena.site.addresses import Addresses
from conquian_arena.site.game_lists import PAGE_SIZE, GamePage, forfeit_examples
from conquian_arena.site.output import ONE_OFF, draft_for
from conquian_arena.site.overview import Overview, completion
from conquian_arena.site.pages import Pages
from conquian_arena.site.sample import Sample, sample_size
from conquian_arena.web.rendering import assets, problem


class Written(NamedTuple):
    bots: int
    replays: int
    sample: int  # the first deals of each pairing
    size: int  # bytes

    def to_dict(self) -> dict[str, int]:
        return self._asdict()


def write_site(
    league: LeagueFolder,
    out: Path,
    *,
    title: str,
    sample: int | None,
    replace_any: bool,
    watch: Callable[[Progress], None],
) -> Written:
    """Write the site of one moment of the league, even if a run is adding to it."""
    database = league.store.database
    is_run = league.folder.absolute().parent == runs_folder()
    source = ONE_OFF if is_run else f"league {league.store.facts.secret_fingerprint.get()}"
    with draft_for(out, source, replace_any) as draft, database.transaction(write=False):
        site = _Site(league, title, sample)
        files = site.files(counter(site.sample.most_games, watch))
        size = sum((draft / name).write_bytes(data) for name, data in files)
    return Written(len(site.overview.listed), site.replays, site.size.deals, size)


class _Site:
    def __init__(self, league: LeagueFolder, title: str, deals: int | None) -> None:
        self._folder, self._store = league.folder, league.store
        self.overview = overview = Overview(self._store.tallies.totals(recent=True))
        self.size = sample_size(overview, deals)
        self.replays = 0
        self._forfeits = {
            id: forfeit_examples(self._store, overview, bot) for id, bot in overview.listed.items()
        }
        self._reviewed = reviewed_games(self._folder)
        kinds = chain.from_iterable(self._forfeits.values())
        quoted = [row.id for kind in kinds for row, _ in kind.messages]
        self.sample = Sample(self._store, overview, self.size, [*self._reviewed, *quoted])
        self._addresses = Addresses(overview, self.sample.pairs)
        self._league, self._finals = league, all_finals(league)
        self._history = points_by_bot(self._store)
        self._pages = Pages(
            title,
            overview,
            self._addresses,
            announced_settings(league),
            completion(league),
            sample=self.size,
            has_final=bool(self._finals),
            has_history=bool(self._history),
        )
        self._deals_of: defaultdict[Pair, list[list[GameRow]]] = defaultdict(list)

    def files(self, watch: Callable[[int], None]) -> Iterator[tuple[str, bytes]]:
        # The replays come first, since the other pages list them.
        for name, page in chain(
            self._replays(watch), self._pairings(), self._bots(), self._history_and_finals()
        ):
            yield name, page.encode()
        yield "index.html", self._pages.standings().encode()
        yield "rules.html", self._pages.rules().encode()
        for part, rows in enumerate(self._addresses.grid_parts, 1):
            yield self._addresses.grid(rows.start + 1), self._pages.head_to_head(part).encode()
        yield from ((f"static/{name}", data) for name, data in assets().items())
        kit = kit_files(self._pages.settings, self._pages.title, on_site=True)
        yield from ((f"kit/{name}", data) for name, data in kit.items())

    def _replays(self, watch: Callable[[int], None]) -> Iterator[tuple[str, str]]:
        for lineup, games in self.sample.deals():
            yield from self._deal_pages(games)
            rows = list(map(game_row, games))
            for pair in self.overview.pairs_at(lineup.bots):
                self._deals_of[pair].append(rows)
            self.replays += len(games)
            watch(self.replays)

    def _deal_pages(self, games: list[GameRecord]) -> Iterator[tuple[str, str]]:
        """Yield a replay of each game of one deal. Links to a withheld one lead to a notice."""
        for game in games:
            name = f"games/{game.id}.html"
            if is_withheld(self._league, games):
                advice = "Its cards are still secret."
                yield name, problem("../", WITHHELD, advice, title=self._pages.title)
                continue
            review = coach.saved(self._folder, game.id) if game.id in self._reviewed else None
            try:
                yield name, self._pages.replay(game, games, review)
            except BadRecord as error:
                raise ArenaError(
                    f"The record of game {game.id} is damaged, so no site was written: {error} "
                    "`conquian verify` checks the whole league."
                ) from None

    def _history_and_finals(self) -> Iterator[tuple[str, str]]:
        if self._history:
            yield "history.html", self._pages.history(self._history)
        for final in self._finals:
            assert final.folder is not None
            for id in replays_of(final):
                yield from self._deal_pages(final_games(self._league, final.folder, id))
            for name in ("final", "projector"):
                page = self._pages.final(final, self._finals, projector=name == "projector")
                yield f"{name}-{final.number}.html", page
                if final is self._finals[-1]:
                    yield f"{name}.html", page

    def _pairings(self) -> Iterator[tuple[str, str]]:
        for pair in self.overview.pairings:
            bots = (self.overview.listed[id] for id in pair)
            first, second = sorted(bots, key=lambda bot: self._addresses.numbers[bot.name])
            rows = [row for deal in self._deals_of.get(pair, ()) for row in deal]
            rows = [row for row in rows if result_for(row, first.name, second.name)]
            result = self.overview.pairing(first, second)
            games = GamePage(rows, result.games if result else 0, self._reviewed)
            sides = [(first, second)]
            if pair in self.sample.pairs:
                sides.append((second, first))
            for bot, other in sides:
                page = self._pages.pairing(bot, other, games)
                yield self._addresses.pairing(bot.name, other.name), page

    def _bots(self) -> Iterator[tuple[str, str]]:
        """A bot's page lists its reviewed games, then a deal against each opponent in turn."""
        for number, bot in self._addresses.by_number.items():
            card = self.overview.card(bot)
            met = {row.opponent for row in card.opponents}
            by_opponent = [
                deals
                for pair, deals in self._deals_of.items()
                if bot.id in pair and any(self.overview.listed[id].name in met for id in pair)
            ]
            deals = [deal for turn in zip_longest(*by_opponent) for deal in turn if deal]
            deals.sort(key=lambda deal: not any(row.id in self._reviewed for row in deal))
            rows = list(dict.fromkeys(row for deal in deals for row in deal))
            games = GamePage(rows[:PAGE_SIZE], card.games, self._reviewed)
            yield f"bots/{number}.html", self._pages.bot(bot, games, self._forfeits[bot.id])
