"""When games were stored and bots changed, so that an earlier table can be made again."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from conquian_arena.records.bots import BotVersion
from conquian_arena.records.totals import Totals
from conquian_arena.store.bots import Bots
from conquian_arena.store.database import Database
from conquian_arena.store.facts import Facts

# Temporary tables hide the league's own, and are filled as `Results` fills those.
_RECOUNTS = {
    "game_tallies": """SELECT lineup, rotation, verdict, coalesce(kind, '') AS kind,
                           count(*) AS games FROM games WHERE row <= ? GROUP BY 1, 2, 3, 4""",
    "deal_tallies": """SELECT lineup, verdicts, count(*) AS deals FROM (
                           SELECT lineup, {verdicts} AS verdicts FROM games WHERE row <= ?
                           GROUP BY lineup, deal HAVING count(*) = {seats}
                       ) GROUP BY 1, 2""",
    "sandbox_tallies": "SELECT sandbox, count(*) AS games FROM games WHERE row <= ? GROUP BY 1",
}


class PastPlace(NamedTuple):
    """Where a version stood at the end of a run."""

    time: float
    version: int  # its id
    rank: int


class History:
    def __init__(self, database: Database, bots: Bots) -> None:
        self._db = database
        self._bots = bots

    def note_games(self, run: int) -> None:
        """Record that games have just been stored. A run keeps one mark a second."""
        now = time.time()
        statement = "INSERT OR REPLACE INTO moments SELECT ?, ?, ?, max(row) FROM games"
        self._db.rows(statement, run, int(now), now)

    def note_bots(self) -> None:
        """Record each version whose state is not the one that was last recorded."""
        with self._db.transaction(write=True):
            now, known = time.time(), self._states(float("inf"))
            states = {b.id: (b.current, b.retired, b.suspension) for b in self._bots.all()}
            changes = [(now, id, *state) for id, state in states.items() if known.get(id) != state]
            self._db.each("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", changes)

    def note_places(self, ranks: Mapping[int, int]) -> None:
        """Record each version's rank, by its id."""
        now = time.time()
        rows = [(now, id, rank) for id, rank in ranks.items()]
        with self._db.transaction(write=True):
            self._db.each("INSERT INTO places (time, version, rank) VALUES (?, ?, ?)", rows)

    def places(self) -> list[PastPlace]:
        query = "SELECT time, version, rank FROM places ORDER BY rowid"
        return list(map(PastPlace._make, self._db.rows(query)))

    def last_change(self) -> float:
        """When a game was last stored, or a bot last changed."""
        query = (
            "SELECT max(time) FROM (SELECT time FROM moments UNION ALL SELECT time FROM changes)"
        )
        return self._db.value(query) or 0.0

    def last_noted(self) -> float | None:
        """When places were last recorded."""
        found = self._db.rows("SELECT time FROM places ORDER BY rowid DESC LIMIT 1")
        return found[0][0] if found else None

    def unknown_before(self) -> float | None:
        """When the league was upgraded, if it had games whose times were not kept."""
        found = self._db.rows("SELECT time FROM moments WHERE run = 0")
        return found[0][0] if found else None

    def totals_at(self, moment: float) -> Totals:
        """The totals as they were at `moment`, counted again from the games."""
        from conquian_arena.store.tallies import Tallies  # NumPy is slow to import

        seats = Facts(self._db).rules().players
        last_row = self._db.value("SELECT max(last_row) FROM moments WHERE time <= ?", moment) or 0
        verdicts = " || ".join(f"max(iif(rotation = {r}, verdict, ''))" for r in range(seats))
        recounts = {t: sql.format(verdicts=verdicts, seats=seats) for t, sql in _RECOUNTS.items()}
        with self._db.overlaid(recounts, last_row):
            totals, states = Tallies(self._db, self._bots).totals(), self._states(moment)
        versions = [_in_state(bot, *states[bot.id]) for bot in totals.versions if bot.id in states]
        return replace(totals, versions=versions)

    def _states(self, moment: float) -> dict[int, tuple[bool, bool, str | None]]:
        rows = self._db.rows("SELECT * FROM changes WHERE time <= ? ORDER BY rowid", moment)
        return {id: (bool(current), bool(retired), why) for _, id, current, retired, why in rows}


def _in_state(bot: BotVersion, current: bool, retired: bool, suspension: str | None) -> BotVersion:
    return replace(bot, current=current, retired=retired, suspension=suspension)
