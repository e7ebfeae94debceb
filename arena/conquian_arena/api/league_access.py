"""How every method of `League` reaches its folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from conquian_arena.api.options import (
    AnyPath,
)
from conquian_arena.errors import ArenaError
from conquian_arena.intake.objects import BotObject
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.lookup import DEFAULT_LEAGUE
from conquian_arena.records.entrants import Audience
from conquian_arena.workers.players import Players


class LeagueAccess:
    def __init__(self, folder: AnyPath) -> None:
        self._given, self._absolute = Path(folder), Path(folder).absolute()
        self._objects: dict[int, BotObject] = {}  # submitted through this instance, by version
        self._was_named = True  # or else `League.open` found it
        self._open_to_read().close()

    @property
    def folder(self) -> Path:
        """As it was given, unless the working folder has changed since."""
        return self._given if self._given.absolute() == self._absolute else self._absolute

    def _open(self) -> LeagueFolder:
        """The league, to be changed. A one-off run that stands in for it is soon deleted."""
        if not self._was_named and self._given != DEFAULT_LEAGUE:
            raise ArenaError(
                f"League.open found only the one-off run {self.folder}, so nothing was changed. "
                "Give it the league's folder, or make a league with League.create."
            )
        return self._open_to_read()

    def _open_to_read(self, audience: Audience = "organiser") -> LeagueFolder:
        return LeagueFolder(self.folder, audience)

    @contextmanager
    def _reading(self, audience: Audience = "organiser") -> Iterator[LeagueFolder]:
        """The league at one moment, even if a run is adding to it."""
        with self._open_to_read(audience) as league, league.store.database.transaction(write=False):
            yield league

    def _players(self, sandbox: str | None) -> Players:
        return Players(sandbox, self.folder, self._objects)
