"""The record of every hand-in. A row that a later one corrects is kept, and never returned."""

import json
from collections.abc import Iterable
from typing import Any

from conquian_arena.records.hand_ins import HandInRecord
from conquian_arena.store.database import Database

_COLUMNS = ", ".join(HandInRecord._fields)


class HandIns:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, record: HandInRecord) -> None:
        # A refusal may quote a bot, and SQLite takes no lone surrogate.
        refusal = record.refusal and record.refusal.encode(errors="backslashreplace").decode()
        values = record._asdict() | {"people": json.dumps(record.people), "refusal": refusal}
        marks = ", ".join("?" * len(values))
        self._db.rows(f"INSERT INTO hand_ins ({_COLUMNS}) VALUES ({marks})", *values.values())

    def all(self) -> list[HandInRecord]:
        """By assignment, and then in the order in which they were handed in."""
        return self._select("true")

    def of_owner(self, owner: int) -> list[HandInRecord]:
        return self._select("owner = ?", owner)

    def of_assignment(self, assignment: int) -> list[HandInRecord]:
        return self._select("assignment = ?", assignment)

    def refuse_versions(self, versions: Iterable[int], reason: str) -> None:
        """Turn these versions' records into refusals, so that no grade or `undo` calls for them."""
        statement = "UPDATE hand_ins SET version = NULL, refusal = ? WHERE version = ?"
        self._db.each(statement, [(reason, id) for id in versions])

    def _select(self, condition: str, *values: object) -> list[HandInRecord]:
        rows = self._db.rows(
            f"""SELECT {_COLUMNS} FROM hand_ins h WHERE {condition} AND NOT EXISTS (
                    SELECT 1 FROM hand_ins WHERE (assignment, mark) = (h.assignment, h.mark)
                    AND id > h.id
                ) ORDER BY assignment, time, iif(route = 'collect', sent, NULL), id""",
            *values,
        )
        return list(map(_record, rows))


def _record(row: tuple[Any, ...]) -> HandInRecord:
    values = dict(zip(HandInRecord._fields, row, strict=True))
    values["people"] = tuple(json.loads(values["people"]))
    values["late"] = None if values["late"] is None else bool(values["late"])
    return HandInRecord(**values)
