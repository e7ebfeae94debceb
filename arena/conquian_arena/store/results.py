"""Stores finished games, with their logs and the counts that standings are made from."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from conquian_arena.records.blocks import Block
from conquian_arena.records.games import Log
from conquian_arena.records.packing import PackedGame, unpack_times
from conquian_arena.records.totals import Usage
from conquian_arena.store.database import Database
from conquian_arena.store.verdicts import code_of

BOT_LOG_LIMIT = 8 << 20  # bytes for all the games of one version


class Stored(NamedTuple):
    games: list[PackedGame]  # the new ones
    usage: list[Usage]  # by seat, in those games


class Results:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, block: Block, games: Sequence[PackedGame], sandbox: str, run: int) -> Stored:
        """Store some games of one block, all or none. A game delivered twice changes nothing."""
        with self._db.transaction(write=True):
            known = self._verdicts(block.lineup, [game.deal for game in games])
            new = []
            for game in games:
                if block.rotation not in known[game.deal]:
                    known[game.deal][block.rotation] = code_of(game.verdict)
                    new.append(game)
            if new:
                self._insert(block, new, sandbox, run)
                self._tally(block, new, sandbox, known)
            for game in new:
                for seat, log in game.logs.items():
                    self._keep_log(game, seat, block.bots[seat].id, log)
            return Stored(new, self._add_usage(block, new))

    def _verdicts(self, lineup: int, deals: list[int]) -> defaultdict[int, dict[int, str]]:
        known: defaultdict[int, dict[int, str]] = defaultdict(dict)
        for deal, rotation, verdict in self._db.rows(
            "SELECT deal, rotation, verdict FROM games WHERE lineup = ? AND deal BETWEEN ? AND ?",
            *(lineup, min(deals), max(deals)),
        ):
            known[deal][rotation] = verdict
        return known

    def _insert(self, block: Block, games: list[PackedGame], sandbox: str, run: int) -> None:
        rows = [
            (
                *(block.lineup, game.deal, block.rotation, game.id, game.deal_id),
                code_of(game.verdict),
                *(game.forfeit[1:] if game.forfeit else (None, None)),
                sandbox,
                sum([1 << seat for seat in game.logs]),
                *(game.rounds, game.seeds, game.times, run),
            )
            for game in games
        ]
        self._db.each(f"INSERT INTO games VALUES (NULL{', ?' * 14})", rows)
        self._db.rows(
            "UPDATE lineups SET games = games + ?, reached = max(reached, ?) WHERE id = ?",
            *(len(games), max([game.deal for game in games]) + 1, block.lineup),
        )

    def _tally(
        self, block: Block, games: list[PackedGame], sandbox: str, known: dict[int, dict[int, str]]
    ) -> None:
        endings = Counter([(g.verdict, g.forfeit.kind if g.forfeit else "") for g in games])
        self._db.each(
            """INSERT INTO game_tallies VALUES (?, ?, ?, ?, ?)
               ON CONFLICT (lineup, rotation, verdict, kind)
               DO UPDATE SET games = games + excluded.games""",
            [
                (block.lineup, block.rotation, code_of(v), kind, n)
                for (v, kind), n in endings.items()
            ],
        )
        rotations = range(len(block.bots))
        deals = [deal for game in games if len(deal := known[game.deal]) == len(rotations)]
        whole = Counter(["".join(map(deal.__getitem__, rotations)) for deal in deals])
        self._db.each(
            """INSERT INTO deal_tallies VALUES (?, ?, ?)
               ON CONFLICT (lineup, verdicts) DO UPDATE SET deals = deals + excluded.deals""",
            [(block.lineup, *item) for item in whole.items()],
        )
        self._db.rows(
            """INSERT INTO sandbox_tallies VALUES (?, ?)
               ON CONFLICT (sandbox) DO UPDATE SET games = games + excluded.games""",
            *(sandbox, len(games)),
        )

    def _add_usage(self, block: Block, games: list[PackedGame]) -> list[Usage]:
        """Add these games, their strikes and their times to each version. Return them by seat."""
        by_game = [unpack_times(game.times, len(block.bots)) for game in games]
        strikers = [seat for game in games for seat in game.strikes]
        usage = []
        for seat, bot in enumerate(block.bots):
            times = [time for game in by_game for time in game[seat]]
            total, longest = sum(times), max(times, default=0)
            usage.append(Usage(len(times), total / 1e6, longest / 1e6))
            self._db.rows(
                """UPDATE versions SET games = games + ?, strikes = strikes + ?,
                       decisions = decisions + ?, microseconds = microseconds + ?,
                       longest = max(longest, ?)
                   WHERE id = ?""",
                *(len(games), strikers.count(seat), len(times), total, longest, bot.id),
            )
        return usage

    def _keep_log(self, game: PackedGame, seat: int, version: int, log: Log) -> None:
        """Store a log if the version has room. A forfeit's log pushes out the newest others."""
        text, forfeited = json.dumps(log), game.verdict.forfeiter == seat
        size = self._db.value("SELECT log_size FROM versions WHERE id = ?", version)
        while forfeited and size + len(text) > BOT_LOG_LIMIT:
            spare = self._db.rows(
                """SELECT rowid, length(log) FROM logs WHERE version = ? AND forfeited = 0
                   ORDER BY rowid DESC LIMIT 1""",
                version,
            )
            if not spare:
                break
            self._db.rows("DELETE FROM logs WHERE rowid = ?", spare[0][0])
            size -= spare[0][1]
        if size + len(text) <= BOT_LOG_LIMIT:
            values = game.id, seat, version, forfeited, text
            self._db.rows("INSERT INTO logs VALUES (?, ?, ?, ?, ?)", *values)
            size += len(text)
        self._db.rows("UPDATE versions SET log_size = ? WHERE id = ?", size, version)
