"""A league's pages as they stand now. It only reads, and never touches the lock of a run."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from conquian_arena import coach
from conquian_arena.coach.kept import FOLDER as REVIEWS
from conquian_arena.coach.kept import reviewed_games
from conquian_arena.errors import ArenaError
from conquian_arena.finals.report import all_finals
from conquian_arena.finals.stored import final_games, read_final
from conquian_arena.league.deadlines import announced_settings, deadline_for
from conquian_arena.league.folder import DATABASE, FINALS, SETTINGS, LeagueFolder
from conquian_arena.league.hosted import HostedFolder
from conquian_arena.league.own_games import WITHHELD, is_withheld
from conquian_arena.ranking.results import GameCounts
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.entrants import Audience
from conquian_arena.reports.history import points_by_bot
from conquian_arena.site.addresses import Addresses
from conquian_arena.site.game_lists import forfeit_examples, page_of
from conquian_arena.site.latest import Latest, PageCache
from conquian_arena.site.overview import Overview, completion
from conquian_arena.site.pages import Activity, Pages
from conquian_arena.site.reload_pacer import ReloadPacer
from conquian_arena.web.application import Missing

_QUIET = 30.0  # seconds without a new game, after which a run is taken to have stopped


class _State(NamedTuple):
    """One moment of the league. It holds no connection, so threads share it."""

    pages: Pages
    cache: PageCache
    grew: float  # when games were last seen to arrive


class LiveSite:
    """Any number of threads may ask it for pages at once.

    They are answered from the last finished state of the league, while a newer one is worked out.
    """

    def __init__(
        self, folder: Path, title: str, audience: Audience = "public", *, hosted: bool = False
    ) -> None:
        self.hosted = hosted
        self._audience = audience
        self.title = title
        self._folder = folder
        self._looked = float("-inf")
        self._pacer = ReloadPacer()
        self._state = Latest(self._read, self._signs)

    @property
    def pages(self) -> Pages:
        """What the pages are made from."""
        return self._state.get().pages

    def status(self) -> dict[str, object]:
        """A run is in progress if games are still due, and some have just come in."""
        pages, _, grew = self._state.get()
        is_due = pages.completion.unfinished or pages.activity.final_games is not None
        return {
            "stamp": pages.stamp,
            **pages.completion._asdict(),
            **pages.activity._asdict(),
            "running": is_due and monotonic() - grew < _QUIET,
            "behind": self._state.is_behind,
            "reload_chance": self._pacer.poll(),
        }

    def standings(self, you: str | None = None) -> str:
        return self._page(("standings", you), lambda pages: pages.standings(you))

    def head_to_head(self, part: str = "1") -> str:
        def render(pages: Pages) -> str:
            for number in range(1, len(pages.addresses.grid_parts) + 1):
                if str(number) == part:
                    return pages.head_to_head(number)
            raise Missing("The grid has no such page")

        return self._page(("head to head", part), render)

    def rules(self) -> str:
        return self._page("rules", Pages.rules)

    def bot(self, number: str, *, page: int, only: str) -> str:
        def render(pages: Pages) -> str:
            bot, overview = _bot(pages, number), pages.overview
            wanted = overview.selection(bot), overview.card(bot), reviewed_games(self._folder)
            with self._league() as league:
                games = page_of(league.store, *wanted, page=page, only=only)
                forfeits = forfeit_examples(league.store, overview, bot)
            return pages.bot(bot, games, forfeits)

        return self._page(("bot", number, page, only), render)

    def pairing(self, first: str, second: str, *, page: int, only: str) -> str:
        """It speaks for the first bot."""

        def render(pages: Pages) -> str:
            bot, other, overview = _bot(pages, first), _bot(pages, second), pages.overview
            if bot is other:
                raise Missing("A bot does not play itself")
            counts = overview.pairing(bot, other) or GameCounts()
            wanted = overview.selection(bot, other), counts, reviewed_games(self._folder)
            with self._league() as league:
                games = page_of(league.store, *wanted, page=page, only=only)
            return pages.pairing(bot, other, games)

        return self._page(("pairing", first, second, page, only), render)

    def history(self) -> str:
        def render(pages: Pages) -> str:
            with self._league() as league:
                if not (points := points_by_bot(league.store)):
                    raise Missing("This league has no history yet")
            return pages.history(points)

        return self._page("history", render)

    def final(self, number: str | None = None, *, projector: bool = False) -> str:
        """The final with this `number`, or else the newest."""

        def render(pages: Pages) -> str:
            with self._league() as league:
                finals = all_finals(league)
            for final in reversed(finals):
                if number in (None, str(final.number)):
                    return pages.final(final, finals, projector=projector)
            raise Missing(f"This league has no {'such final' if finals else 'final yet'}")

        return self._page(("final", number, projector), render)

    def replay(self, id: str) -> str:
        """As in the commands, the start of an id is enough if no other game shares it."""
        pages = self._state.get().pages
        with self._league() as league:
            match league.store.games.find(id, most=2):
                case [game]:
                    deal = league.store.games.same_deal(game)
                    review = coach.saved(self._folder, game.id)
                case []:
                    in_finals = (final_games(league, folder, id) for folder in league.finals())
                    if not (deal := next(filter(None, in_finals), [])):
                        raise Missing("This league has no such game")
                    game, review = deal[0], None
                case _:
                    raise Missing("Several games have an id that starts like that")
            if is_withheld(league, deal):
                raise Missing(WITHHELD)
            return pages.replay(game, deal, review)

    def _page(self, key: Hashable, render: Callable[[Pages], str]) -> str:
        state = self._state.get()
        with self._state.charged(), self._pacer.serving():
            return state.cache.get(key, lambda: render(state.pages))

    @contextmanager
    def _league(self) -> Iterator[LeagueFolder]:
        open_league = HostedFolder if self.hosted else LeagueFolder
        with (
            open_league(self._folder, self._audience) as league,
            league.store.database.transaction(write=False),
        ):
            yield league

    def _signs(self) -> object:
        """Every request asks for these, so the database stays shut."""
        names = DATABASE, f"{DATABASE}-wal", SETTINGS, REVIEWS, FINALS
        return [_last_change(self._folder / name) for name in names]

    def _read(self, last: _State | None) -> _State:
        watched, self._looked = monotonic() - self._looked < _QUIET, monotonic()
        with self._league() as league:
            activity = _activity(league, hosted=self.hosted)
            stamp, store = _stamp(league, activity), league.store
            if last and last.pages.stamp == stamp:
                return last
            overview = Overview(store.tallies.totals(recent=True))
            pages = Pages(
                self.title,
                overview,
                Addresses(overview),
                announced_settings(league),
                completion(league),
                stamp=stamp,
                hosted=self.hosted,
                activity=activity,
                has_final=bool(league.finals()),
                has_history=store.history.last_noted() is not None,
            )
        grew = last.grew if last else float("-inf")
        if last and watched and _played(pages) > _played(last.pages):
            grew = monotonic()
        return _State(pages, PageCache(), grew)


def _activity(league: LeagueFolder, *, hosted: bool) -> Activity:
    games = None
    if finals := league.finals():
        # A final that cannot be read must not take the other pages with it.
        with suppress(ArenaError), LeagueFolder(finals[-1]) as final:
            if not read_final(final).finished:
                games = final.store.games.count()
    if not hosted:
        return Activity(final_games=games)
    waiting = league.store.uploads.with_status("waiting")
    return Activity(league.store.facts.paused.get(), len(waiting), games)


def _played(pages: Pages) -> int:
    return pages.completion.played + (pages.activity.final_games or 0)


def _stamp(league: LeagueFolder, activity: Activity) -> str:
    """A page is out of date when its stamp is not the one in the status."""
    store, folder = league.store, league.folder
    # A final's own database changes as it is played.
    finals = [final / DATABASE for final in league.finals()]
    files = [_last_change(path) for path in (folder / SETTINGS, folder / REVIEWS, *finals)]
    plan = store.lineups.stamp(), store.runs.last_ending(), deadline_for(league)
    return str(hash((store.tallies.stamp(), plan, store.history.last_noted(), activity, *files)))


def _last_change(path: Path) -> tuple[int, int] | None:
    """An empty file counts as none, since a mere reader makes SQLite create an empty log."""
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size) if status.st_size or path.is_dir() else None


def _bot(pages: Pages, number: str) -> BotVersion:
    for known, bot in pages.addresses.by_number.items():
        if str(known) == number:
            return bot
    raise Missing("This league has no such bot, or it has retired")
