"""One-off runs, which are ordinary leagues in the user's cache folder."""

import os
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from conquian_arena.errors import ArenaError, argument, log
from conquian_arena.league.folder import LeagueFolder, is_league
from conquian_arena.records.export import export_line
from conquian_arena.records.games import GameRecord

KEPT_RUNS = 20


def runs_folder() -> Path:
    cache = os.environ.get("XDG_CACHE_HOME", "")
    return (Path(cache) if os.path.isabs(cache) else Path.home() / ".cache") / "conquian" / "runs"


def recent_runs() -> list[Path]:
    """The newest first."""
    return sorted(filter(is_league, runs_folder().glob("*")), reverse=True)


def new_run_folder() -> Path:
    """A name for a one-off run's folder, which is not yet made."""
    try:
        runs_folder().mkdir(parents=True, exist_ok=True)
        stamp = datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f-")
        return runs_folder() / f"{stamp}{secrets.token_hex(4)}"
    except OSError as error:
        raise ArenaError(
            f"Cannot write to {runs_folder()}: {error.strerror}. "
            f"Name a folder with {argument('out', 'DIR')}."
        ) from None


def prune() -> None:
    """Delete all but the newest runs, sparing any that is still being played."""
    for folder in recent_runs()[KEPT_RUNS:]:
        with suppress(ArenaError, OSError):
            with LeagueFolder(folder) as league, league.running():
                pass  # Windows deletes no open file
            shutil.rmtree(folder)


def keep_games(name: str, games: Iterable[GameRecord]) -> Path | None:
    """Save games that belong to no league as a file in the cache folder, if there is one."""
    path = runs_folder().with_name(name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(export_line(game) + "\n" for game in games), encoding="utf-8")
    except OSError as error:
        log.info("The games could not be kept in %s: %s.", path, error.strerror)
        return None
    return path
