"""The stored schedule."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from conquian_arena.league.store.database import Database
from conquian_arena.records.totals import Lineup


class Table(NamedTuple):
    id: int  # schedule order is by this, then by deal, then by rotation
    lineup: Lineup
    planned: int  # deals
    reached: int  # one more than the highest deal that has a game
    games: int


class Tables:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[Table]:
        return self._tables("ORDER BY id")

    def get(self, id: int) -> Table:
        return self._tables("WHERE id = ?", id)[0]

    def has_games(self) -> bool:
        return bool(self._db.rows("SELECT 1 FROM games LIMIT 1"))

    def drop_unplayed(self) -> None:
        """Cut the schedule back to the deals that have been begun."""
        self._db.rows("DELETE FROM tables WHERE games = 0")
        self._db.rows("UPDATE tables SET planned = reached WHERE planned > reached")

    def plan(self, deals: Mapping[Lineup, int]) -> None:
        self._db.each(
            """INSERT INTO tables (lineup, planned) VALUES (?, ?)
               ON CONFLICT (lineup) DO UPDATE SET planned = excluded.planned""",
            [(" ".join(map(str, lineup)), planned) for lineup, planned in deals.items()],
        )

    def whole_deals(self, table: Table) -> int:
        query = 'SELECT coalesce(sum(deals), 0) FROM deal_tallies WHERE "table" = ?'
        return int(self._db.rows(query, table.id)[0][0])

    def missing(self, table: Table, rotation: int, deals: range) -> Sequence[int]:
        """Those of `deals` that had no game in this rotation when `table` was read."""
        if table.games == table.reached * len(table.lineup) or deals.start >= table.reached:
            return range(max(deals.start, table.reached), deals.stop)
        rows = self._db.rows(
            'SELECT deal FROM games WHERE "table" = ? AND deal >= ? AND deal < ? AND rotation = ?',
            *(table.id, deals.start, deals.stop, rotation),
        )
        return sorted(set(deals).difference(deal for (deal,) in rows))

    def _tables(self, clause: str, *values: object) -> list[Table]:
        query = f"SELECT id, lineup, planned, reached, games FROM tables {clause}"
        return [
            Table(id, tuple(map(int, lineup.split())), *counts)
            for id, lineup, *counts in self._db.rows(query, *values)
        ]
