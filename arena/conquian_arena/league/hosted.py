"""A league as its host opens it: a mistake in league.toml must not turn entrants away."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from conquian_arena.errors import ArenaError, MachineFault
from conquian_arena.league import settings
from conquian_arena.league.folder import SETTINGS, LeagueFolder
from conquian_arena.league.settings import Settings
from conquian_arena.records.entrants import Audience


class HostedFolder(LeagueFolder):
    """Opens a hosted league. It shows what the public may see, unless it is asked for more."""

    def __init__(self, folder: Path, audience: Audience = "public") -> None:
        super().__init__(folder, audience)

    @cached_property
    def settings(self) -> Settings:
        """league.toml or, while that cannot be used, what `keep_settings` last kept."""
        try:
            return super().settings
        except ArenaError:
            if (kept := self.store.facts.last_good_settings.get()) is None:
                raise
            return settings.parse(SETTINGS, bytes.fromhex(kept))


def keep_settings(folder: Path) -> None:
    """Keep league.toml for all of a host's processes to fall back on. Raise if it is wrong."""
    with LeagueFolder(folder) as league:
        data, kept = settings.load(folder / SETTINGS), league.store.facts.last_good_settings
        is_unedited = league.settings == settings.parse(str(folder / SETTINGS), data)
        if is_unedited and kept.get() != data.hex():
            with suppress(MachineFault):  # a host must start on a full disk
                kept.set(data.hex())
