"""A league's pages as they stand now. It only reads, and never touches the lock of a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from time import monotonic

from conquian_arena import coach
from conquian_arena.league.folder import League
from conquian_arena.league.store import Selection
from conquian_arena.records.bots import Entrant
from conquian_arena.web.listing import forfeits_of, page_of, reviewed_games
from conquian_arena.web.overview import Overview, Progress, progress
from conquian_arena.web.pages import Pages

_QUIET = 20.0  # seconds without a new game, after which a run is taken to have stopped
# In a run the league changes all the time. Ratings then last this many seconds, so that a
# class full of readers does not take a core from the bots.
_RATINGS_LAST = 2.0


class Missing(Exception):
    """An address names something that the league does not have. The text says what."""


class LiveSite:
    """Threads take turns. Each opens the league afresh, and they share the ratings."""

    def __init__(self, folder: Path, title: str) -> None:
        self.title = title
        self._folder = folder
        self._lock = Lock()
        self._overview: tuple[int, Overview] | None = None
        self._played: int | None = None
        self._asked = self._grew = self._rated = float("-inf")

    def status(self) -> dict[str, object]:
        """A run is in progress if games are still due, and some have just come in."""
        with self._league() as league:
            results, done = _state(league)
            now = monotonic()
            if self._played not in (None, done.played) and now - self._asked < _QUIET:
                self._grew = now
            self._played, self._asked = done.played, now
            running = done.unfinished and now - self._grew < _QUIET
            return {"stamp": _stamp(results, done), **done._asdict(), "running": running}

    def standings(self) -> str:
        with self._league() as league:
            return self._pages(league).standings()

    def head_to_head(self) -> str:
        with self._league() as league:
            return self._pages(league).head_to_head()

    def bot(self, number: str, *, page: int, only: str) -> str:
        with self._league() as league:
            pages, store = self._pages(league), league.store
            bot = _bot(pages, number)
            reviewed = reviewed_games(self._folder)
            games = page_of(store, Selection({bot.id}), reviewed, page=page, only=only)
            return pages.bot(bot, games, forfeits_of(store, bot))

    def pairing(self, first: str, second: str, *, page: int, only: str) -> str:
        with self._league() as league:
            pages = self._pages(league)
            bot, other = _bot(pages, first), _bot(pages, second)
            if bot is other:
                raise Missing("A bot does not play itself")
            selection, reviewed = Selection({bot.id}, {other.id}), reviewed_games(self._folder)
            games = page_of(league.store, selection, reviewed, page=page, only=only)
            return pages.pairing(bot, other, games)

    def replay(self, id: str) -> str:
        """As in the commands, the start of an id is enough if no other game shares it."""
        with self._league() as league:
            match league.store.games.find(id, most=2):
                case [game]:
                    same_deal = league.store.games.same_deal(game)
                    review = coach.saved(self._folder, game.id)
                    return self._pages(league).replay(game, same_deal, review)
                case []:
                    raise Missing("This league has no such game")
                case _:
                    raise Missing("Several games have an id that starts like that")

    @contextmanager
    def _league(self) -> Iterator[League]:
        with (
            self._lock,
            League(self._folder) as league,
            league.store.database.transaction(write=False),
        ):
            yield league

    def _pages(self, league: League) -> Pages:
        results, done = _state(league)
        recent = done.unfinished and monotonic() - self._rated < _RATINGS_LAST
        if self._overview is None or not (recent or self._overview[0] == results):
            self._overview = results, Overview(league.store.tallies.totals())
            self._rated = monotonic()
        shown, overview = self._overview
        return Pages(self.title, overview, league.settings, done, stamp=_stamp(shown, done))


def _state(league: League) -> tuple[int, Progress]:
    store = league.store
    return store.tallies.stamp(), progress(store.bots.entrants(), store.tables.all())


def _stamp(results: int, done: Progress) -> str:
    """A page is out of date when its stamp is not the one in the status."""
    return str(hash((results, done)))


def _bot(pages: Pages, number: str) -> Entrant:
    for known, bot in pages.overview.by_number.items():
        if str(known) == number:
            return bot
    raise Missing("This league has no such bot, or it has retired")
