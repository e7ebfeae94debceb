"""Assignments, and the extensions that were granted for them."""

import json
import time
from datetime import datetime

from conquian_arena.records.hand_ins import Assignment
from conquian_arena.store.database import Database


class Assignments:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[Assignment]:
        """The oldest first."""
        return [_assignment(*row) for row in self._db.rows("SELECT * FROM assignments ORDER BY id")]

    def add(self, name: str) -> Assignment:
        self._db.rows("INSERT INTO assignments (name, started) VALUES (?, ?)", name, time.time())
        return self.all()[-1]

    def save(self, assignment: Assignment) -> Assignment:
        id, name, _, deadline, teams = assignment
        self._db.rows(
            "UPDATE assignments SET name = ?, deadline = ?, teams = ? WHERE id = ?",
            name,
            deadline and deadline.isoformat(),
            None if teams is None else json.dumps(sorted(teams.items())),
            id,
        )
        return assignment

    def extend(self, assignment: int, entrant: int, until: datetime) -> None:
        statement = "INSERT OR REPLACE INTO extensions VALUES (?, ?, ?)"
        self._db.rows(statement, assignment, entrant, until.isoformat())

    def extensions(self) -> dict[tuple[int, int], datetime]:
        """By the ids of the assignment and the entrant."""
        rows = self._db.rows("SELECT * FROM extensions")
        return {(id, entrant): datetime.fromisoformat(until) for id, entrant, until in rows}


def _assignment(
    id: int, name: str, started: float, deadline: str | None, teams: str | None
) -> Assignment:
    moment = None if deadline is None else datetime.fromisoformat(deadline)
    return Assignment(id, name, started, moment, None if teams is None else dict(json.loads(teams)))
