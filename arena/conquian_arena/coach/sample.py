"""Finds the bot to review, and a sample of its games."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from random import Random

from conquian_arena.coach.judge import require_classic
from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import League, is_league
from conquian_arena.league.recent import recent_runs
from conquian_arena.league.store import Selection
from conquian_arena.records.bots import Entrant
from conquian_arena.records.games import Game


def home_of(name: str, league: Path, *, recent: bool) -> Path | None:
    """The league that has this bot: `league`, or else the newest one-off run, if `recent`."""
    for folder in filter(is_league, [league, *(recent_runs() if recent else ())]):
        with suppress(ArenaError), League(folder) as opened:
            opened.current(name)
            return folder
    return None


class Sample:
    """Up to `most` games of a bot's current version. The same league gives the same sample."""

    def __init__(self, league: League, name: str, most: int) -> None:
        self.bot: Entrant = league.current(name)
        require_classic(league.store.database.rules(), f"The league in {league.folder}")
        self._games = league.store.games
        self._selection = Selection(bots=[self.bot.id])
        self.played = self._games.count(self._selection)
        if not self.played:
            raise ArenaError(
                f"Version {self.bot.version} of {self.bot.name} has no games to review yet. "
                "Play some with `conquian run`."
            )
        self._picks = sorted(Random(0).sample(range(self.played), min(most, self.played)))

    def __len__(self) -> int:
        return len(self._picks)

    def __iter__(self) -> Iterator[Game]:
        for pick in self._picks:
            yield next(self._games.select(self._selection, skip=pick))
