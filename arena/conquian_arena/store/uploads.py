"""The uploads to a hosted league, and the queue of those that wait."""

import json

from conquian_arena.records.uploads import Upload, UploadStatus
from conquian_arena.store.database import Database


class Uploads:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, upload: Upload) -> None:
        self._db.rows(f"INSERT INTO uploads VALUES ({'?, ' * 10}'[]')", *upload[:-1])

    def settle(self, upload: Upload) -> None:
        """Record that the upload was accepted or refused."""
        self._db.rows(
            "UPDATE uploads SET status = ?, version = ?, notes = ?, size = ? WHERE id = ?",
            *(upload.status, upload.version, json.dumps(upload.notes), upload.size, upload.id),
        )

    def get(self, id: str) -> Upload | None:
        return next(iter(self._select("id = ?", id)), None)

    def of(self, owner: int, most: int) -> list[Upload]:
        """One owner's uploads, the newest first."""
        return self._select("owner = ? ORDER BY arrived DESC LIMIT ?", owner, most)

    def with_status(self, status: UploadStatus, most: int = -1) -> list[Upload]:
        """The uploads that have this status, the newest first."""
        return self._select("status = ? ORDER BY rowid DESC LIMIT ?", status, most)

    def queue(self, since: float) -> list[Upload]:
        """Each owner's oldest that waits. Owners with fewer verdicts `since` then come first."""
        return self._select(
            """rowid IN (SELECT min(rowid) FROM uploads WHERE status = 'waiting' GROUP BY owner)
               ORDER BY (SELECT count(*) FROM uploads AS earlier WHERE owner = uploads.owner
                         AND arrived > ? AND earlier.rowid < uploads.rowid), rowid""",
            since,
        )

    def count(self, owner: int, since: float) -> int:
        query = "SELECT count(*) FROM uploads WHERE owner = ? AND arrived > ?"
        return int(self._db.value(query, owner, since))

    def bytes_by_owner(self) -> dict[int, int]:
        return dict(self._db.rows("SELECT owner, sum(size) FROM uploads GROUP BY owner"))

    def _select(self, clause: str, *values: object) -> list[Upload]:
        rows = self._db.rows(f"SELECT * FROM uploads WHERE {clause}", *values)
        return [Upload._make([*row, tuple(json.loads(notes))]) for *row, notes in rows]
