"""A lock that the system frees however its holder ends. SQLite has one on every platform."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from conquian_arena.errors import ArenaError


@contextmanager
def locked(path: Path, if_taken: Callable[[], None]) -> Iterator[None]:
    """Hold the lock on the empty file `path`, against other processes and threads.

    While another holds it, `if_taken` is called again and again, and may raise to stop waiting.
    """
    try:
        holder = sqlite3.connect(path, timeout=0.1, isolation_level=None)
    except sqlite3.Error:
        raise ArenaError(f"Cannot write {path}. Copy the league to a folder of your own.") from None
    with closing(holder):
        while not _acquire(holder, path):
            if_taken()
        yield


def is_locked(path: Path) -> bool:
    if not path.exists():
        return False
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as probe:
        return not _acquire(probe, path)


def _acquire(holder: sqlite3.Connection, path: Path) -> bool:
    try:
        holder.execute("PRAGMA journal_mode = OFF")
        holder.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return False
        raise ArenaError(f"Cannot lock {path}: {error}. It is safe to delete.") from None
    return True
