"""A consistent copy of a league, even one that is being hosted or played."""

import shutil
from pathlib import Path

from conquian_arena.errors import ArenaError
from conquian_arena.league.drafts import drafted
from conquian_arena.league.folder import DATABASE, FINALS, RUN_WANTED, UPLOADS, LeagueFolder
from conquian_arena.league.uploads import file_of
from conquian_arena.store.one_host import MARKS

_COPIED_OTHERWISE = (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", FINALS, UPLOADS)


def back_up(league: LeagueFolder, out: Path) -> None:
    """`out` appears whole or not at all."""
    if out.resolve().is_relative_to(league.folder.resolve()):
        raise ArenaError(f"{out} is inside the league. Name a folder outside it.")
    # The lock keeps any snapshot or upload from being deleted meanwhile.
    with drafted(out, "A backup", last=DATABASE) as copy, league.submitting():
        _copy(league, copy)
        for folder in league.finals():
            with LeagueFolder(folder) as final:
                _copy(final, copy / FINALS / folder.name)
        with LeagueFolder(copy) as copied:
            for upload in copied.store.uploads.with_status("waiting"):
                shutil.copytree(file_of(league, upload).parent, file_of(copied, upload).parent)


def _copy(league: LeagueFolder, copy: Path) -> None:
    copy.mkdir(parents=True, exist_ok=True, mode=0o700)
    league.store.database.copy_to(copy / DATABASE)
    for path in league.folder.iterdir():
        # Closing a lock's file, even after only reading it, would free this process's lock.
        if path.name not in (*_COPIED_OTHERWISE, MARKS, RUN_WANTED) and path.suffix != ".lock":
            (shutil.copytree if path.is_dir() else shutil.copy2)(path, copy / path.name)
