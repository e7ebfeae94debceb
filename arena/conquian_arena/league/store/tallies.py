"""Reads the counts that are kept beside the games."""

from functools import cache

from conquian_arena.league.store.bots import Bots
from conquian_arena.league.store.database import Database
from conquian_arena.league.store.tables import Tables
from conquian_arena.league.store.verdicts import verdict_of
from conquian_arena.records.totals import DealTally, GameTally, Totals, Verdict, seated


class Tallies:
    def __init__(self, database: Database, bots: Bots, tables: Tables) -> None:
        self._db = database
        self._bots = bots
        self._tables = tables

    def totals(self) -> Totals:
        db = self._db
        with db.transaction(write=False):
            rules = db.rules()
            lineups = {table.id: table.lineup for table in self._tables.all()}
            games = [
                GameTally(
                    seated(lineups[table], r), verdict_of(code, rules.players), kind or None, n
                )
                for table, r, code, kind, n in db.stream("SELECT * FROM game_tallies")
            ]
            deals = [
                DealTally(lineups[table], _verdicts(codes), count)
                for table, codes, count in db.stream("SELECT * FROM deal_tallies")
            ]
            return Totals(
                rules=rules,
                entrants=self._bots.entrants(),
                games=games,
                deals=deals,
                usage=self._bots.usage(),
                sandboxes=dict(db.rows("SELECT * FROM sandbox_tallies")),
                predictable=db.fact("predictable"),
            )

    def stamp(self) -> int:
        """A number that changes whenever a game is stored or a bot changes, for caches."""
        games = self._db.rows("SELECT max(row) FROM games")[0][0]
        return hash((games, *self._bots.entrants()))


@cache
def _verdicts(codes: str) -> tuple[Verdict, ...]:
    return tuple(verdict_of(code, len(codes)) for code in codes)
