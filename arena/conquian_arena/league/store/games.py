"""Finds and reads stored games."""

import json
import struct
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from conquian import Rules
from conquian.cards import CARD_OF
from conquian.moves import move_of
from conquian_arena.errors import ArenaError
from conquian_arena.league.store.bots import Bots
from conquian_arena.league.store.database import Database
from conquian_arena.league.store.tables import Table, Tables
from conquian_arena.league.store.verdicts import verdict_of
from conquian_arena.records import packing
from conquian_arena.records.bots import Entrant
from conquian_arena.records.games import Details, Forfeit, Game, Log, Print, Round
from conquian_arena.records.totals import Lineup, Verdict, seated

_COLUMNS = "rotation, id, deal_id, verdict, kind, message, sandbox, printed, rounds, seeds, times"
_ENDING = "rotation || verdict || coalesce(kind, '')"
_DROPPED = Log((Print(0, 0, "[this game's log was dropped: the bot's logs are at their limit]\n"),))


@dataclass(frozen=True)
class Selection:
    """Which games are wanted. `result` and `forfeit` are from the side of `bots`, if any."""

    bots: Collection[int] = ()  # entrant ids, of which one must sit; empty for any
    opponents: Collection[int] = ()  # of which one must sit elsewhere at the table
    result: Literal["win", "draw", "loss"] | None = None
    forfeit: str | None = None  # a kind, or "any"

    def admits(self, seats: Lineup, verdict: Verdict, kind: str) -> bool:
        for seat, bot in enumerate(seats):
            others = seats[:seat] + seats[seat + 1 :]
            if (
                (not self.bots or bot in self.bots)
                and (not self.opponents or any(other in self.opponents for other in others))
                and self.result in (None, result_for(seat, verdict))
                and (
                    not self.forfeit
                    or (verdict.forfeiter == seat and self.forfeit in ("any", kind))
                )
            ):
                return True
        return False


def result_for(seat: int, verdict: Verdict) -> Literal["win", "draw", "loss"]:
    if verdict.winner is None:
        return "loss" if verdict.forfeiter == seat else "draw"
    return "win" if verdict.winner == seat else "loss"


EVERY_GAME = Selection()


class Games:
    """Games come in schedule order. `details` adds times, seeds and logs, which are private."""

    def __init__(self, database: Database, bots: Bots, tables: Tables) -> None:
        self._db = database
        self._bots = bots
        self._tables = tables

    def count(self, selection: Selection = EVERY_GAME) -> int:
        return sum(sum(endings.values()) for _, endings in self._select(selection))

    def select(
        self, selection: Selection = EVERY_GAME, *, details: bool = False, skip: int = 0
    ) -> Iterator[Game]:
        """Stream the selected games, after the first `skip` of them."""
        chosen, reader = self._select(selection), self._reader(details)
        for table, endings in chosen:
            count = sum(endings.values())
            if skip < count:
                marks = ", ".join("?" * len(endings))
                rows = self._db.stream(
                    f"""SELECT {_COLUMNS} FROM games WHERE "table" = ? AND {_ENDING} IN ({marks})
                        ORDER BY deal, rotation LIMIT -1 OFFSET ?""",
                    *(table.id, *endings, skip),
                )
                yield from (reader.game(table, row) for row in rows)
            skip = max(0, skip - count)

    def at(
        self, table: Table, deals: range | None = None, *, details: bool = False
    ) -> Iterator[tuple[int, int, Game]]:
        """The games of one table, or of some of its deals, each with its deal and rotation."""
        deals = range(2**62) if deals is None else deals
        reader = self._reader(details)
        for deal, *row in self._db.stream(
            f"""SELECT deal, {_COLUMNS} FROM games WHERE "table" = ? AND deal >= ? AND deal < ?
                ORDER BY deal, rotation""",
            *(table.id, deals.start, deals.stop),
        ):
            yield deal, row[0], reader.game(table, row)

    def find(self, prefix: str, *, most: int = 10, details: bool = False) -> list[Game]:
        """The games whose ids start with `prefix`."""
        try:
            low, high = (bytes.fromhex(prefix.ljust(16, digit)) for digit in "0f")
        except ValueError:
            return []
        rows = self._db.rows(
            f'SELECT "table", {_COLUMNS} FROM games WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?',
            *(low, high, most),
        )
        reader = self._reader(details)
        games = [reader.game(self._tables.get(table), row) for table, *row in rows]
        return [game for game in games if game.id.startswith(prefix.lower())]

    def same_deal(self, game: Game) -> list[Game]:
        """The stored games that share `game`'s cards, itself included, by rotation."""
        query = 'SELECT "table", deal FROM games WHERE id = ?'
        return [
            other
            for table, deal in self._db.rows(query, bytes.fromhex(game.id))
            for _, _, other in self.at(self._tables.get(table), range(deal, deal + 1))
        ]

    def verdicts(self, table: Table) -> Iterator[tuple[int, int, Verdict]]:
        """Each game's deal, rotation and verdict, much faster than the games themselves."""
        query = (
            'SELECT deal, rotation, verdict FROM games WHERE "table" = ? ORDER BY deal, rotation'
        )
        for deal, rotation, code in self._db.stream(query, table.id):
            yield deal, rotation, verdict_of(code, len(table.lineup))

    def interleaved(self) -> Iterator[tuple[Lineup, Verdict]]:
        """Every game's seats and verdict, as if all the tables had played side by side."""
        lineups = {table.id: table.lineup for table in self._tables.all()}
        query = 'SELECT "table", rotation, verdict FROM games ORDER BY deal, "table", rotation'
        for table, rotation, code in self._db.stream(query):
            if lineup := lineups.get(table):
                yield seated(lineup, rotation), verdict_of(code, len(lineup))

    def _select(self, selection: Selection) -> list[tuple[Table, dict[str, int]]]:
        """The tables that hold selected games, with how many there are of each ending."""
        wanted = [ids for ids in (selection.bots, selection.opponents) if ids]
        endings: defaultdict[Table, dict[str, int]] = defaultdict(dict)
        with self._db.transaction(write=False):
            for table in self._tables.all():
                if not all(any(bot in ids for bot in table.lineup) for ids in wanted):
                    continue
                for rotation, code, kind, games in self._db.rows(
                    'SELECT rotation, verdict, kind, games FROM game_tallies WHERE "table" = ?',
                    table.id,
                ):
                    verdict = verdict_of(code, len(table.lineup))
                    if selection.admits(seated(table.lineup, rotation), verdict, kind):
                        endings[table][f"{rotation}{code}{kind}"] = games
        return list(endings.items())

    def _reader(self, details: bool) -> "_Reader":
        entrants = {entrant.id: entrant for entrant in self._bots.entrants()}
        return _Reader(self._db, self._db.rules(), entrants, details)


@dataclass(frozen=True)
class _Reader:
    database: Database
    rules: Rules
    entrants: dict[int, Entrant]
    details: bool

    def game(self, table: Table, row: Any) -> Game:
        try:
            return self._game(table, *row)
        except (ValueError, TypeError, LookupError, struct.error):
            raise ArenaError(
                f"The record of game {row[1].hex()} is damaged. Restore the league from a copy."
            ) from None

    def _game(self, table: Table, rotation: int, id: bytes, deal: bytes, *rest: Any) -> Game:
        code, kind, message, sandbox, printed, packed, seeds, times = rest
        seats = [self.entrants[bot] for bot in seated(table.lineup, rotation)]
        winner, forfeiter = verdict_of(code, len(seats))
        rounds = [
            Round(tuple(map(CARD_OF.__getitem__, pack)), tuple(map(move_of, moves)), points)
            for pack, points, moves in packing.unpack_rounds(packed, len(seats))
        ]
        details = None
        if self.details:
            by_seat = packing.unpack_times(times, len(seats))
            details = Details(
                sandbox,
                tuple(tuple(time / 1e6 for time in seat) for seat in by_seat),
                tuple(packing.unpack_seeds(seeds)),
                tuple(self._log(id, s) if printed >> s & 1 else Log() for s in range(len(seats))),
            )
        return Game(
            id=id.hex(),
            deal=deal.hex(),
            rules=self.rules,
            bots=tuple(entrant.name for entrant in seats),
            versions=tuple(entrant.version for entrant in seats),
            rounds=tuple(rounds),
            winner=winner,
            forfeit=None if forfeiter is None else Forfeit(forfeiter, kind, message),
            details=details,
        )

    def _log(self, game: bytes, seat: int) -> Log:
        found = self.database.rows("SELECT log FROM logs WHERE game = ? AND seat = ?", game, seat)
        if not found:
            return _DROPPED
        prints, trace = json.loads(found[0][0])
        return Log(tuple(Print(*entry) for entry in prints), trace)
