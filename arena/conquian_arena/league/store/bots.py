"""Bots and their versions."""

import json
from datetime import UTC, datetime

from conquian_arena.league.store.database import Database
from conquian_arena.records.bots import Entrant, Program
from conquian_arena.records.totals import Usage
from conquian_arena.records.work import Conduct

_ENTRANTS = """
    SELECT v.id, name, number, digest, entry, command, source, submitted,
           number = current, retired, suspension
    FROM versions v JOIN bots b ON b.id = v.bot
"""


class Bots:
    def __init__(self, database: Database) -> None:
        self._db = database

    def entrants(self) -> list[Entrant]:
        """Every version of every bot, by name and then by number."""
        return self._entrants("ORDER BY key, number")

    def versions(self, key: str) -> list[Entrant]:
        return self._entrants("WHERE key = ? ORDER BY number", key)

    def add(self, key: str, name: str, program: Program, source: str) -> Entrant:
        """Store a new version, and make it the bot's current one."""
        with self._db.transaction(write=True):
            number = len(self.versions(key)) + 1
            self._db.rows(
                """INSERT INTO bots (key, name, current) VALUES (?, ?, ?)
                   ON CONFLICT (key) DO UPDATE SET current = excluded.current, retired = 0""",
                *(key, name, number),
            )
            self._db.rows(
                """INSERT INTO versions (bot, number, digest, entry, command, source, submitted)
                   SELECT id, current, ?, ?, ?, ?, ? FROM bots WHERE key = ?""",
                *(program.digest, program.entry, json.dumps(program.command), source),
                *(datetime.now(UTC).isoformat(timespec="seconds"), key),
            )
            return self.versions(key)[-1]

    def reinstate(self, entrant: Entrant, source: str) -> None:
        """Make this version the one that plays, and pardon it if it is suspended."""
        with self._db.transaction(write=True):
            self._set_bot(entrant, current=entrant.version, retired=False)
            self.set_source(entrant, source)
            self._db.rows(
                """UPDATE versions SET suspension = NULL, games = 0, strikes = 0
                   WHERE id = ? AND suspension IS NOT NULL""",
                entrant.id,
            )

    def set_source(self, entrant: Entrant, source: str) -> None:
        self._db.rows("UPDATE versions SET source = ? WHERE id = ?", source, entrant.id)

    def retire(self, entrant: Entrant) -> None:
        self._set_bot(entrant, current=entrant.version, retired=True)

    def suspend(self, entrant: Entrant, reason: str) -> None:
        self._db.rows("UPDATE versions SET suspension = ? WHERE id = ?", reason, entrant.id)

    def conduct(self, entrant: Entrant) -> Conduct:
        query = "SELECT games, strikes FROM versions WHERE id = ?"
        return Conduct(*self._db.rows(query, entrant.id)[0])

    def usage(self) -> dict[int, Usage]:
        rows = self._db.rows("SELECT id, decisions, microseconds, longest FROM versions")
        return {id: Usage(count, total / 1e6, longest / 1e6) for id, count, total, longest in rows}

    def _set_bot(self, entrant: Entrant, *, current: int, retired: bool) -> None:
        self._db.rows(
            """UPDATE bots SET current = ?, retired = ?
               WHERE id = (SELECT bot FROM versions WHERE id = ?)""",
            *(current, retired, entrant.id),
        )

    def _entrants(self, clause: str, *values: object) -> list[Entrant]:
        return [
            Entrant(
                id=row[0],
                name=row[1],
                version=row[2],
                program=Program(row[3], row[4], tuple(json.loads(row[5]))),
                source=row[6],
                submitted=row[7],
                current=bool(row[8]),
                retired=bool(row[9]),
                suspension=row[10],
            )
            for row in self._db.rows(_ENTRANTS + clause, *values)
        ]
