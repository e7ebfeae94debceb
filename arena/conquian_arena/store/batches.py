"""Each `collect` and import, with the values that it replaced, so that it can be undone."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from conquian_arena.store.database import Database

Command = Literal["collect", "import"]
_Rows = dict[str, dict[str, Any]]  # by key, and then by column

# The rows that a batch may change, and each table's key.
_WATCHED = {
    "entrants": ("id", "true"),
    "assignments": ("id", "true"),
    "facts": ("key", "key = 'has_class_list'"),
}


class Batch(NamedTuple):
    id: int
    command: Command
    time: float
    assignment: int | None
    download: str | None  # its hash
    # By table, row and column: the old value and the new. None stands for a row that it added.
    changes: dict[str, dict[str, dict[str, list[Any]] | None]]

    def added(self, table: str) -> list[str]:
        return [key for key, columns in self.changes[table].items() if columns is None]


class Batches:
    def __init__(self, database: Database) -> None:
        self._db = database

    @contextmanager
    def recording(self, command: Command) -> Iterator[int]:
        """Yield a new batch's id, in one transaction. What changes meanwhile is the batch's."""
        with self._db.transaction(write=True):
            before = {table: self._rows(table) for table in _WATCHED}
            self._db.rows("INSERT INTO batches (command, time) VALUES (?, ?)", command, time.time())
            id = self._db.value("SELECT last_insert_rowid()")
            yield id
            changes = {table: _changes(before[table], self._rows(table)) for table in _WATCHED}
            self._db.rows("UPDATE batches SET changes = ? WHERE id = ?", json.dumps(changes), id)

    def note_download(self, id: int, download: str, assignment: int) -> None:
        statement = "UPDATE batches SET download = ?, assignment = ? WHERE id = ?"
        self._db.rows(statement, download, assignment, id)
        # Or an undo, followed by the same download, would deal everyone's grade again.
        self._db.rows(
            """UPDATE deal_sets SET assignment = ?1, download = NULL
               WHERE download = ?2 AND ?1 NOT IN (SELECT assignment FROM deal_sets)""",
            *(assignment, download),
        )

    def assignment_of(self, download: str) -> int | None:
        """Where the download with this hash went, the last time that it was collected."""
        query = "SELECT assignment FROM batches WHERE download = ? ORDER BY id DESC"
        found: int | None = self._db.value(query, download)
        return found

    def latest(self) -> Batch | None:
        """The latest, unless it only repeated the one before it and changed nothing."""
        query = """SELECT id, command, time, assignment, download, changes,
            command IS lag(command) OVER earlier AND download IS lag(download) OVER earlier
            FROM batches WINDOW earlier AS (ORDER BY id) ORDER BY id DESC"""
        for *start, changes, is_repeat in self._db.rows(query):
            batch = Batch._make([*start, json.loads(changes)])
            has_records = self._db.rows("SELECT 1 FROM hand_ins WHERE batch = ? LIMIT 1", batch.id)
            if not is_repeat or has_records or any(batch.changes.values()):
                return batch
        return None

    def take_back(self, batch: Batch) -> None:
        """Delete its records, and restore each value that no later command has changed.

        The entrants that it added stay, and so does an assignment that has other hand-ins.
        """
        self._db.rows("DELETE FROM hand_ins WHERE batch = ?", batch.id)
        self._db.rows("DELETE FROM batches WHERE id >= ?", batch.id)
        for key in batch.added("facts"):
            self._db.rows("DELETE FROM facts WHERE key = ?", key)
        for id in batch.added("assignments"):
            self._db.rows("UPDATE assignments SET teams = NULL WHERE id = ?", id)
            if not self._db.rows("SELECT 1 FROM hand_ins WHERE assignment = ? LIMIT 1", id):
                self._db.rows("DELETE FROM extensions WHERE assignment = ?", id)
                self._db.rows("DELETE FROM assignments WHERE id = ?", id)
                statement = "UPDATE deal_sets SET download = ? WHERE assignment = ?"
                self._db.rows(statement, batch.download, id)
        # An assignment that this batch ended stays fixed if another still follows it.
        last = self._db.value("SELECT max(id) FROM assignments")
        for table, (key_column, _) in _WATCHED.items():
            for key, columns in batch.changes[table].items():
                if table == "assignments" and int(key) not in (last, batch.assignment):
                    continue
                for column, (old, new) in (columns or {}).items():
                    self._db.rows(
                        f"UPDATE {table} SET {column} = ? WHERE {key_column} = ? AND {column} IS ?",
                        *(old, key, new),
                    )

    def _rows(self, table: str) -> _Rows:
        key, condition = _WATCHED[table]
        names = [name for (name,) in self._db.rows("SELECT name FROM pragma_table_info(?)", table)]
        rows = self._db.rows(f"SELECT {key}, * FROM {table} WHERE {condition}")
        return {str(key): dict(zip(names, values, strict=True)) for key, *values in rows}


def _changes(before: _Rows, after: _Rows) -> dict[str, dict[str, list[Any]] | None]:
    changes: dict[str, dict[str, list[Any]] | None] = {}
    for key, row in after.items():
        if (old := before.get(key)) is None:
            changes[key] = None
        elif old != row:
            changes[key] = {name: [old[name], new] for name, new in row.items() if new != old[name]}
    return changes
