"""The people and teams who own bots."""

import json
from dataclasses import fields, replace
from typing import Any

from conquian_arena.records.entrants import Entrant
from conquian_arena.store.database import Database

_COLUMNS = [field.name for field in fields(Entrant)]
_AS_JSON = {
    "ids": dict,
    "other_names": tuple,
    "keys": tuple,
    "columns": dict,
    "last_members": tuple,
}
_FLAGS = ("is_team", "listed", "disqualified", "removed")


class Entrants:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[Entrant]:
        """Every entrant, with the removed ones, whose aliases stay taken."""
        return self._select("ORDER BY id")

    def get(self, id: int) -> Entrant:
        return self._select("WHERE id = ?", id)[0]

    def add(self, entrant: Entrant) -> None:
        values = [_stored(column, getattr(entrant, column)) for column in _COLUMNS]
        marks = ", ".join("?" * len(values))
        self._db.rows(f"INSERT INTO entrants ({', '.join(_COLUMNS)}) VALUES ({marks})", *values)

    def update(self, entrant: Entrant, **changes: Any) -> Entrant:
        """Write only these fields, so that a long `collect` undoes no other command's change."""
        changed = replace(entrant, **changes)
        assignments = ", ".join(f"{column} = ?" for column in changes)
        values = map(_stored, changes, changes.values())
        self._db.rows(f"UPDATE entrants SET {assignments} WHERE id = ?", *values, entrant.id)
        return changed

    def _select(self, clause: str, *values: object) -> list[Entrant]:
        rows = self._db.rows(f"SELECT {', '.join(_COLUMNS)} FROM entrants {clause}", *values)
        return [Entrant(*map(_loaded, _COLUMNS, row)) for row in rows]


def _stored(column: str, value: Any) -> object:
    return json.dumps(value) if column in _AS_JSON else value


def _loaded(column: str, value: Any) -> Any:
    if column in _AS_JSON:
        return _AS_JSON[column](json.loads(value))
    return bool(value) if column in _FLAGS else value
