"""One-off runs, which are ordinary leagues in the user's cache folder, and finding games by id."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import Busy, League, is_league
from conquian_arena.records.games import Game

KEPT_RUNS = 20
_LISTED = 8


def runs_folder() -> Path:
    cache = os.environ.get("XDG_CACHE_HOME", "")
    return (Path(cache) if os.path.isabs(cache) else Path.home() / ".cache") / "conquian" / "runs"


def recent_runs() -> list[Path]:
    """The newest first."""
    return sorted(filter(is_league, runs_folder().glob("*")), reverse=True)


def new_run_folder() -> Path:
    """An empty folder for a one-off run."""
    try:
        runs_folder().mkdir(parents=True, exist_ok=True)
        stamp = datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f-")
        return Path(tempfile.mkdtemp(prefix=stamp, dir=runs_folder()))
    except OSError as error:
        raise ArenaError(
            f"Cannot write to {runs_folder()}: {error.strerror}. Name a folder with --out DIR."
        ) from None


def prune() -> None:
    """Delete all but the newest runs, sparing any that is still being played."""
    for folder in recent_runs()[KEPT_RUNS:]:
        with suppress(Busy, ArenaError, OSError), League(folder) as league, league.running():
            shutil.rmtree(folder)


class Found(NamedTuple):
    folder: Path  # of its league
    game: Game  # with its details


def find_game(prefix: str, league: Path) -> Found:
    """The game whose id starts with `prefix`, in `league` or in a recent one-off run."""
    prefix = prefix.strip().lower()
    matches = _matches(prefix, league) if prefix else []
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ArenaError(
            f"Several games have an id that starts with {prefix}. Give more of it:{_list(matches)}"
        )
    places = f"in {league} or " if is_league(league) else ""
    problem = f"No game {places}in the recent runs has the id {prefix[:40]!r}."
    for length in range(min(len(prefix) - 1, 16), 2, -1):
        if near := _matches(prefix[:length], league):
            raise ArenaError(f"{problem} The nearest:{_list(near)}")
    raise ArenaError(f"{problem} `conquian games` lists ids, and --league DIR looks elsewhere.")


def _matches(prefix: str, league: Path) -> list[Found]:
    """A game that was played in several runs counts once, from the league or the newest run."""
    found: dict[str, Found] = {}
    for opened in _leagues(league):
        with opened:
            for game in opened.store.games.find(prefix, most=_LISTED + 1, details=True):
                found.setdefault(game.id, Found(opened.folder, game))
    return list(found.values())


def _leagues(league: Path) -> Iterator[League]:
    if is_league(league):
        yield League(league)
    for folder in recent_runs():
        with suppress(ArenaError):  # just pruned, or left by another release
            yield League(folder)


def _list(matches: list[Found]) -> str:
    lines = [f"\n  {game.id}  {' v '.join(game.bots)}" for _, game in matches[:_LISTED]]
    return "".join(lines) + ("\n  and more" if len(matches) > _LISTED else "")
