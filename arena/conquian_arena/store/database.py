"""The connection: opening, upgrading, transactions, and SQLite's errors in plain words."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from conquian_arena.errors import ArenaError, MachineFault
from conquian_arena.store import schema

_BUSY_TIMEOUT = 60  # seconds to wait for another writer
_LONGEST_LOG = 32 << 20  # bytes in the write-ahead log, beyond which a writer checkpoints it


class Database:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self._path, self._file = path, path.resolve()
        self._log = Path(f"{self._file}-wal")
        mode = "mode=rwc" if create else "mode=rw"
        if not os.access(path.parent, os.W_OK) and not self._log.exists():
            mode = "immutable=1"  # an archived league, where WAL could not make its side files
        self.read_only = not (create or all(os.access(p, os.W_OK) for p in (path, path.parent)))
        with self._errors():
            self._sql = sqlite3.connect(
                f"{path.absolute().as_uri()}?{mode}",
                timeout=_BUSY_TIMEOUT,
                isolation_level=None,
                uri=True,
                check_same_thread=False,  # any thread may collect an abandoned `export`
            )
        try:
            self._prepare(create)
            self._changes_at_opening = self._sql.total_changes
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._sql.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._errors():
            return self._sql.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None if there is no row."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def stream(self, query: str, *values: object) -> Iterator[Any]:
        with self._errors():
            cursor = self._sql.execute(query, values)
            while rows := cursor.fetchmany(256):
                yield from rows

    def each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._errors():
            self._sql.executemany(statement, rows)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        """All or nothing for a writer, and one moment of the league for a reader. They nest."""
        if self._sql.in_transaction:
            yield
            return
        self.rows("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.rows("COMMIT")
        finally:
            if self._sql.in_transaction:
                self.rows("ROLLBACK")
        if write:
            self._checkpoint_if_due()

    @contextmanager
    def rehearsal(self, *tables: str) -> Iterator[None]:
        """Changes to these tables go to private copies, which are then dropped.

        SQLite looks a name up among the temporary tables first.
        """
        with self.transaction(write=False):
            for table in tables:
                [(create,)] = self.rows("SELECT sql FROM sqlite_master WHERE name = ?", table)
                self.rows(create.replace("CREATE TABLE", "CREATE TEMP TABLE", 1))
                self.rows(f"INSERT INTO temp.{table} SELECT * FROM main.{table}")
        try:
            yield
        finally:
            for table in tables:
                self.rows(f"DROP TABLE temp.{table}")

    @contextmanager
    def overlaid(self, queries: Mapping[str, str], *values: object) -> Iterator[None]:
        """For this connection, each of these tables holds the rows of its query instead."""
        self.rows("PRAGMA query_only = 0")  # it would forbid temporary tables too
        for table, query in queries.items():
            self.rows(f"CREATE TEMP TABLE {table} AS {query}", *values)
        try:
            yield
        finally:
            for table in queries:
                self.rows(f"DROP TABLE temp.{table}")
            self.rows(f"PRAGMA query_only = {int(self.read_only)}")

    def make_durable(self) -> None:
        """From now on this connection's commits outlast a power cut."""
        self.rows("PRAGMA synchronous = FULL")

    def copy_to(self, path: Path) -> None:
        """Copy one moment of the database, even while others write to it."""
        with self._errors(), closing(sqlite3.connect(path)) as copy:
            self._sql.backup(copy)

    def compact(self) -> None:
        """Rewrite the file and empty its log, so that no deleted row lingers in either."""
        self.rows("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise MachineFault(
                f"Another program is reading {self._path}, so what was deleted is still in its "
                "files. It goes once every program has closed the league."
            )

    @property
    def was_written(self) -> bool:
        """Whether this connection has changed a row since it was opened."""
        return self._sql.total_changes > self._changes_at_opening

    def _checkpoint_if_due(self) -> None:
        """Copy a long log into the database, while no other connection can commit.

        Before 3.51.3, SQLite can lose a commit that is made just as a checkpoint starts: see
        sqlite.org/wal.html#walresetbug. Its automatic checkpoints take no write lock, and the
        other kinds go on without one that is busy. So this connection holds the lock, and a
        second one does the work. After a failure, the next writer tries again.
        """
        with suppress(OSError, sqlite3.DatabaseError):
            if self._log.stat().st_size <= _LONGEST_LOG:
                return
            self._sql.execute("BEGIN IMMEDIATE")
            with self._sql, closing(sqlite3.connect(self._file)) as second:
                second.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _prepare(self, create: bool) -> None:
        self.rows("PRAGMA wal_autocheckpoint = 0")  # see _checkpoint_if_due
        if create:
            self.rows("PRAGMA journal_mode = WAL")
            self.rows(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        elif self.value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise ArenaError(f"{self._path} is not a league's database. Restore it from a copy.")
        if self._version() < len(schema.STEPS):
            self._upgrade()
        # In WAL a power cut can then lose the last commits, which are replayed, but spoil nothing.
        self.rows("PRAGMA synchronous = NORMAL")
        self.rows("PRAGMA cache_size = -32000")
        # The log's file is cut back to this when it is reused, so its size tells when it is long.
        self.rows(f"PRAGMA journal_size_limit = {_LONGEST_LOG}")

    def _upgrade(self) -> None:
        """A league that cannot be written to is read through an upgraded temporary copy."""
        if self.read_only:
            with self._errors(), closing(self._sql) as original:
                self._sql = sqlite3.connect("", isolation_level=None, check_same_thread=False)
                original.backup(self._sql)
        with self.transaction(write=True):
            for step in schema.STEPS[self._version() :]:
                for statement in step.split(";\n"):
                    self.rows(statement)
            self.rows(f"PRAGMA user_version = {len(schema.STEPS)}")
        self.rows(f"PRAGMA query_only = {int(self.read_only)}")

    def _version(self) -> int:
        version: int = self.value("PRAGMA user_version")
        if version > len(schema.STEPS):
            raise ArenaError(
                f"{self._path} was written by a newer release (format {version}; this one reads "
                f"up to {len(schema.STEPS)}). It is untouched. Upgrade conquian-arena to open it."
            )
        return version

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "")
            raise MachineFault(f"Cannot use {self._path}: {error}. {advice}".strip()) from error


_NO_ROOM = "The games stored so far are safe. Free some disk space, then run the command again."
_DAMAGED = "Restore the league from a copy."
_ADVICE = {
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_IOERR: f"Is the disk full? {_NO_ROOM}",
    sqlite3.SQLITE_BUSY: "Another program is writing to it. Close that, then try again.",
    sqlite3.SQLITE_READONLY: "Copy the league to a folder that you may write to.",
    sqlite3.SQLITE_CANTOPEN: "Check that you may read and write it, and that the disk has room.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}
