"""The lineups, and how many deals each has been given and has played."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from conquian_arena.records.totals import BotIds
from conquian_arena.store.database import Database

_SEATED = "json_each('[' || replace(bots, ' ', ',') || ']')"
_LISTED = "(SELECT value FROM json_each(?))"


class Lineup(NamedTuple):
    id: int  # schedule order is by this, then by deal, then by rotation
    bots: BotIds
    planned: int  # deals
    reached: int  # one more than the highest deal that has a game
    games: int
    deal_set: int = 0  # if not 0, it grades its first bot on cards that others get too


class Lineups:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[Lineup]:
        return self._select("ORDER BY id")

    def get(self, id: int) -> Lineup:
        return self._select("WHERE id = ?", id)[0]

    def holding(self, *wanted: Collection[int]) -> list[Lineup]:
        """Those that seat a version from each of `wanted`."""
        # SQLite narrows them down far faster than we could read them all.
        tests, values = "", []
        for bots in wanted:
            if len(bots) == 1:
                tests += " AND instr(' ' || bots || ' ', ?)"
                values += [f" {bot} " for bot in bots]
            else:
                tests += f" AND EXISTS (SELECT 1 FROM {_SEATED} WHERE value IN {_LISTED})"
                values.append(json.dumps(list(bots)))
        return self._select(f"WHERE true{tests} ORDER BY id", *values)

    def stamp(self) -> int:
        """A number that changes with the plan, for caches."""
        return hash(self._db.rows("SELECT count(*), sum(planned), sum(games) FROM lineups")[0])

    def has_games(self) -> bool:
        return bool(self._db.rows("SELECT 1 FROM games LIMIT 1"))

    def drop_unplayed(self, busy: Collection[int] = ()) -> None:
        """Cut the plan back to the deals that have been begun. The `busy` lineups keep theirs."""
        idle = f"id NOT IN ({', '.join('?' * len(busy))})"
        self._db.rows(f"DELETE FROM lineups WHERE games = 0 AND {idle}", *busy)
        self._db.rows(
            f"UPDATE lineups SET planned = reached WHERE planned > reached AND {idle}", *busy
        )

    def plan(self, deals: Mapping[BotIds, int], deal_set: int = 0) -> None:
        self._db.each(
            """INSERT INTO lineups (bots, planned, deal_set) VALUES (?, ?, ?)
               ON CONFLICT (bots, deal_set) DO UPDATE SET planned = excluded.planned""",
            [(" ".join(map(str, bots)), planned, deal_set) for bots, planned in deals.items()],
        )

    def whole_deals(self, lineup: Lineup) -> int:
        query = "SELECT coalesce(sum(deals), 0) FROM deal_tallies WHERE lineup = ?"
        return int(self._db.value(query, lineup.id))

    def missing(self, lineup: Lineup, rotation: int, deals: range) -> Sequence[int]:
        """Those of `deals` that had no game in this rotation when `lineup` was read."""
        if lineup.games == lineup.reached * len(lineup.bots) or deals.start >= lineup.reached:
            return range(max(deals.start, lineup.reached), deals.stop)
        rows = self._db.rows(
            "SELECT deal FROM games WHERE lineup = ? AND deal >= ? AND deal < ? AND rotation = ?",
            *(lineup.id, deals.start, deals.stop, rotation),
        )
        return sorted(set(deals).difference(deal for (deal,) in rows))

    def _select(self, clause: str, *values: object) -> list[Lineup]:
        query = f"SELECT id, bots, planned, reached, games, deal_set FROM lineups {clause}"
        return [
            Lineup(id, tuple(map(int, bots.split())), *counts)
            for id, bots, *counts in self._db.rows(query, *values)
        ]
