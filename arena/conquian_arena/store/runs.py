"""Runs: the limits that their games were played under, and how they ended."""

import json
from dataclasses import asdict

from conquian_arena.records.bots import Limits
from conquian_arena.records.runs import RunEnding
from conquian_arena.store.database import Database


class Runs:
    def __init__(self, database: Database) -> None:
        self._db = database

    def begin(self, limits: Limits) -> int:
        """Store a new run, and return its id."""
        with self._db.transaction(write=True):
            self._db.rows("INSERT INTO runs (limits) VALUES (?)", json.dumps(asdict(limits)))
            return int(self._db.value("SELECT max(id) FROM runs"))

    def end(self, run: int, ending: RunEnding) -> None:
        self._db.rows("UPDATE runs SET ending = ? WHERE id = ?", ending.value, run)

    def last_ending(self) -> RunEnding | None:
        """How the last run ended. None if there was none, or it is going on or was killed."""
        ending = self._db.value("SELECT ending FROM runs ORDER BY id DESC LIMIT 1")
        return RunEnding(ending) if ending else None

    def limits(self) -> dict[int, Limits]:
        """Each run's limits, by its id."""
        rows = self._db.rows("SELECT id, limits FROM runs")
        return {run: read_limits(limits) for run, limits in rows}


def read_limits(text: str) -> Limits:
    return Limits(**json.loads(text))
