"""Finds and reads stored games."""

import json
import struct
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Any, Literal

from conquian import Rules
from conquian_arena.errors import ArenaError
from conquian_arena.records.bots import BotVersion, Limits
from conquian_arena.records.export import without_own_words
from conquian_arena.records.games import Forfeit, GameRecord, Log, Print
from conquian_arena.records.packing import PackedGame
from conquian_arena.records.totals import BotIds, Verdict, seated
from conquian_arena.store.bots import Bots
from conquian_arena.store.database import Database
from conquian_arena.store.facts import Facts
from conquian_arena.store.lineups import Lineup, Lineups
from conquian_arena.store.runs import Runs
from conquian_arena.store.verdicts import verdict_of

_COLUMNS = (
    "rotation, id, deal_id, verdict, kind, message, sandbox, printed, rounds, seeds, times, run"
)
_ENDING = "rotation || verdict || coalesce(kind, '')"
_DROPPED = Log((Print(0, 0, "[this game's log was dropped: the bot's logs are at their limit]\n"),))


@dataclass(frozen=True)
class Selection:
    """Which games are wanted. `result` and `forfeit` are from the side of `bots`, if any."""

    bots: Collection[int] = ()  # version ids, of which one must sit; empty for any
    opponents: Collection[int] = ()  # of which one must sit elsewhere at the lineup
    result: Literal["win", "draw", "loss"] | None = None
    forfeit: str | None = None  # a kind, or "any"
    without: Collection[int] = ()  # of which none may sit
    pairwise: bool = False  # only games with a result between a bot and an opponent, and by that

    def admits(self, seats: BotIds, verdict: Verdict, kind: str) -> bool:
        if self.without and any(bot in self.without for bot in seats):
            return False
        for seat, bot in enumerate(seats):
            if self.bots and bot not in self.bots:
                continue
            if self.forfeit and not (verdict.forfeiter == seat and self.forfeit in ("any", kind)):
                continue
            for place, other in enumerate(seats):
                if place == seat or (self.opponents and other not in self.opponents):
                    continue
                own = verdict.result_for(seat)
                result = verdict.result_between(seat, place) if self.pairwise else own
                if result and self.result in (None, result):
                    return True
        return False


EVERY_GAME = Selection()


class Games:
    """Games come in schedule order. `details` adds times, seeds and logs, which are private."""

    def __init__(self, database: Database, bots: Bots, lineups: Lineups, runs: Runs) -> None:
        self._runs = runs
        self._db = database
        self._bots = bots
        self._lineups = lineups

    def count(self, selection: Selection = EVERY_GAME) -> int:
        return sum(sum(endings.values()) for _, endings in self._select(selection))

    def select(
        self, selection: Selection = EVERY_GAME, *, details: bool = False, skip: int = 0
    ) -> Iterator[GameRecord]:
        """Stream the selected games, after the first `skip` of them."""
        chosen, reader = self._select(selection), self._reader(details)
        for lineup, endings in chosen:
            count = sum(endings.values())
            if skip < count:
                marks = ", ".join("?" * len(endings))
                rows = self._db.stream(
                    f"""SELECT {_COLUMNS} FROM games WHERE lineup = ? AND {_ENDING} IN ({marks})
                        ORDER BY deal, rotation LIMIT -1 OFFSET ?""",
                    *(lineup.id, *endings, skip),
                )
                yield from (reader.game(lineup, row) for row in rows)
            skip = max(0, skip - count)

    def at(
        self, lineup: Lineup, deals: range | None = None, *, details: bool = False
    ) -> Iterator[tuple[int, int, GameRecord]]:
        """The games of one lineup, or of some of its deals, each with its deal and rotation."""
        deals = range(2**62) if deals is None else deals
        reader = self._reader(details)
        for deal, *row in self._db.stream(
            f"""SELECT deal, {_COLUMNS} FROM games WHERE lineup = ? AND deal >= ? AND deal < ?
                ORDER BY deal, rotation""",
            *(lineup.id, deals.start, deals.stop),
        ):
            yield deal, row[0], reader.game(lineup, row)

    def packed(self, lineup: Lineup) -> Iterator[tuple[int, str, PackedGame]]:
        """A lineup's games as they are stored, less their logs, with rotation and sandbox."""
        for deal, rotation, id, deal_id, code, kind, message, sandbox, *blobs in self._db.stream(
            """SELECT deal, rotation, id, deal_id, verdict, kind, message, sandbox,
                      rounds, seeds, times
               FROM games WHERE lineup = ? ORDER BY deal, rotation""",
            lineup.id,
        ):
            verdict, (rounds, seeds, times) = verdict_of(code, len(lineup.bots)), blobs
            seat = verdict.forfeiter
            forfeit = None if seat is None else Forfeit(seat, kind, message)
            game = PackedGame(deal, id, deal_id, verdict, forfeit, rounds, seeds, times, {})
            yield rotation, sandbox, game

    def deals(self, places: Iterable[tuple[Lineup, int]]) -> Iterator[list[GameRecord]]:
        """For each lineup and number of a deal, its games by rotation."""
        reader = self._reader(details=False)
        query = f"SELECT {_COLUMNS} FROM games WHERE lineup = ? AND deal = ? ORDER BY rotation"
        for lineup, deal in places:
            yield [reader.game(lineup, row) for row in self._db.rows(query, lineup.id, deal)]

    def place_of(self, id: str) -> tuple[Lineup, int] | None:
        """The lineup and the number of the deal that the game with this whole id belongs to."""
        try:
            found = self._db.rows("SELECT lineup, deal FROM games WHERE id = ?", bytes.fromhex(id))
        except ValueError:
            return None
        return (self._lineups.get(found[0][0]), found[0][1]) if found else None

    def by_message(self, selection: Selection, most: int) -> list[tuple[GameRecord, int]]:
        """For each of the commonest messages of these forfeits: its first game, and a count.

        Messages that this reader may not see count as one, or their counts would tell of them.
        """
        chosen, reader = self._select(selection), self._reader(details=False)
        lineups = {lineup.id: lineup for lineup, _ in chosen}
        endings = [f"{lineup.id} {ending}" for lineup, endings in chosen for ending in endings]
        same = "kind" if any(map(reader.hides_words_of, selection.bots)) else "message"
        rows = self._db.rows(
            f"""SELECT count(*) AS times, min((lineup << 32) + 4 * deal + rotation) AS first,
                       lineup, {_COLUMNS}
                FROM games WHERE lineup IN (SELECT value FROM json_each(?))
                    AND lineup || ' ' || {_ENDING} IN (SELECT value FROM json_each(?))
                GROUP BY {same} ORDER BY times DESC, first LIMIT ?""",
            *(json.dumps(list(lineups)), json.dumps(endings), most),
        )
        return [(reader.game(lineups[lineup], row), times) for times, _, lineup, *row in rows]

    def find(self, prefix: str, *, most: int = 10, details: bool = False) -> list[GameRecord]:
        """The games whose ids start with `prefix`."""
        try:
            low, high = (bytes.fromhex(prefix.ljust(16, digit)) for digit in "0f")
        except ValueError:
            return []
        rows = self._db.rows(
            f"SELECT lineup, {_COLUMNS} FROM games WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?",
            *(low, high, most),
        )
        reader = self._reader(details)
        games = [reader.game(self._lineups.get(lineup), row) for lineup, *row in rows]
        return [game for game in games if game.id.startswith(prefix.lower())]

    def same_deal(self, game: GameRecord) -> list[GameRecord]:
        """The stored games that share `game`'s cards, itself included, by rotation."""
        place = self.place_of(game.id)
        return next(self.deals([place])) if place else []

    def verdicts(self, lineup: Lineup) -> Iterator[tuple[int, int, Verdict]]:
        """Each game's deal, rotation and verdict, much faster than the games themselves."""
        query = "SELECT deal, rotation, verdict FROM games WHERE lineup = ? ORDER BY deal, rotation"
        for deal, rotation, code in self._db.stream(query, lineup.id):
            yield deal, rotation, verdict_of(code, len(lineup.bots))

    def by_deal(self, lineup: Lineup, deals: int) -> list[dict[int, Verdict]]:
        """The verdicts by rotation, for each of a lineup's first `deals` that has a game."""
        first = takewhile(lambda row: row[0] < deals, self.verdicts(lineup))
        return [
            {rotation: verdict for _, rotation, verdict in rows}
            for _, rows in groupby(first, lambda row: row[0])
        ]

    def sandboxes(self, lineup: Lineup, deals: int) -> Counter[str]:
        """How many games of a lineup's first `deals` each back end played."""
        query = "SELECT sandbox, count(*) FROM games WHERE lineup = ? AND deal < ? GROUP BY sandbox"
        return Counter(dict(self._db.rows(query, lineup.id, deals)))

    def whole_deals(self, bots: BotIds, deals: range) -> dict[int, tuple[Verdict, ...]]:
        """The verdicts by rotation, of those of a lineup's `deals` that were played in all."""
        verdicts: defaultdict[int, list[Verdict]] = defaultdict(list)
        for deal, code in self._db.stream(
            """SELECT deal, verdict FROM games JOIN lineups ON lineups.id = lineup
               WHERE bots = ? AND deal >= ? AND deal < ? ORDER BY deal, rotation""",
            *(" ".join(map(str, bots)), deals.start, deals.stop),
        ):
            verdicts[deal].append(verdict_of(code, len(bots)))
        return {deal: tuple(each) for deal, each in verdicts.items() if len(each) == len(bots)}

    def interleaved(self) -> Iterator[tuple[BotIds, Verdict]]:
        """Every game's seats and verdict, as if all the lineups had played side by side."""
        bots_of = {lineup.id: lineup.bots for lineup in self._lineups.all()}
        query = "SELECT lineup, rotation, verdict FROM games ORDER BY deal, lineup, rotation"
        for lineup, rotation, code in self._db.stream(query):
            if bots := bots_of.get(lineup):
                yield seated(bots, rotation), verdict_of(code, len(bots))

    def _select(self, selection: Selection) -> list[tuple[Lineup, dict[str, int]]]:
        """The lineups that hold selected games, with how many there are of each ending."""
        wanted = [ids for ids in (selection.bots, selection.opponents) if ids]
        endings: defaultdict[Lineup, dict[str, int]] = defaultdict(dict)
        with self._db.transaction(write=False):
            lineups = {lineup.id: lineup for lineup in self._lineups.holding(*wanted)}
            for id, rotation, code, kind, games in self._db.stream(
                """SELECT lineup, rotation, verdict, kind, games FROM game_tallies
                   WHERE lineup IN (SELECT value FROM json_each(?)) ORDER BY lineup""",
                json.dumps(list(lineups)),
            ):
                lineup = lineups[id]
                verdict = verdict_of(code, len(lineup.bots))
                if selection.admits(seated(lineup.bots, rotation), verdict, kind):
                    endings[lineup][f"{rotation}{code}{kind}"] = games
        return list(endings.items())

    def _reader(self, details: bool) -> "_Reader":
        bots = {bot.id: bot for bot in self._bots.all()}
        public = self._bots.audience == "public"
        details = details and not public  # logs and seeds are never the public's
        limits = self._runs.limits() if details else {}
        return _Reader(self._db, Facts(self._db).rules(), bots, limits, details, public)


@dataclass(frozen=True)
class _Reader:
    database: Database
    rules: Rules
    versions: dict[int, BotVersion]
    limits: dict[int, Limits]  # by run
    details: bool
    public: bool

    def hides_words_of(self, bot: int) -> bool:
        return self.public and self.versions[bot].entrant is not None

    def game(self, lineup: Lineup, row: Any) -> GameRecord:
        try:
            return self._game(lineup, *row)
        except (ValueError, TypeError, LookupError, struct.error):
            raise ArenaError(
                f"The record of game {row[1].hex()} is damaged. Restore the league from a copy."
            ) from None

    def _game(
        self, lineup: Lineup, rotation: int, id: bytes, deal: bytes, *rest: Any
    ) -> GameRecord:
        code, kind, message, sandbox, printed, rounds, seeds, times, run = rest
        bots = [self.versions[bot] for bot in seated(lineup.bots, rotation)]
        verdict = verdict_of(code, len(bots))
        forfeit = None if verdict.forfeiter is None else Forfeit(verdict.forfeiter, kind, message)
        if forfeit and self.hides_words_of(bots[forfeit.seat].id):
            forfeit = without_own_words(forfeit)
        logged = [seat for seat in range(len(bots)) if self.details and printed >> seat & 1]
        logs = {seat: self._log(id, seat) for seat in logged}
        packed = PackedGame(0, id, deal, verdict, forfeit, rounds, seeds, times, logs)
        details = packed.details(sandbox, self.limits.get(run)) if self.details else None
        return packed.unpack(self.rules, bots, details)

    def _log(self, game: bytes, seat: int) -> Log:
        found = self.database.rows("SELECT log FROM logs WHERE game = ? AND seat = ?", game, seat)
        return read_log(found[0][0]) if found else _DROPPED


def read_log(text: str) -> Log:
    prints, trace = json.loads(text)
    return Log(tuple(Print(*entry) for entry in prints), trace)
