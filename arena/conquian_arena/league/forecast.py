"""How far a run has come, and how long the rest should take, from each bot's measured pace."""

from collections import Counter, defaultdict
from operator import sub
from time import monotonic
from typing import NamedTuple

from conquian_arena.league.agenda import Agenda
from conquian_arena.league.store.results import Stored
from conquian_arena.records.bots import Entrant
from conquian_arena.records.totals import Lineup
from conquian_arena.records.work import Block

# A forecast waits for one of these, in seconds and games of steady play. Among fewer games, one
# process start would pass for the cost of every game.
_EVIDENCE = ((1.5, 200), (10.0, 1))
_SLOW = 0.001  # seconds a decision; a quicker bot is never worth naming


class _Spent(NamedTuple):
    """Running totals."""

    clock: float
    games: int
    spans: int
    thinking: float
    starting: float


class SlowBot(NamedTuple):
    entrant: Entrant
    share: float  # of the time that is left
    seconds: float  # for a decision


class Progress(NamedTuple):
    done: int  # games, in this run
    total: int
    seconds: float
    seconds_left: float | None  # None until every bot has been timed
    slow: list[SlowBot]


class Forecast:
    def __init__(self, agenda: Agenda) -> None:
        self.done = 0
        self.spans = 0  # begun
        self.starting = 0.0  # seconds spent on starting bots
        self._span_count = agenda.span_count()
        self._steady: _Spent | None = None  # when the last bot was first timed
        self._began = monotonic()
        self._playing = agenda.playing
        self._lineups = {table.id: table.lineup for table in agenda.tables}
        self._by_table = agenda.games()  # the games left
        self._left = self._by_table.total()
        self._by_bot: Counter[int] = Counter()
        for table, games in self._by_table.items():
            self._by_bot.update(dict.fromkeys(self._lineups[table], games))
        self._games: Counter[int] = Counter()
        self._decisions: Counter[int] = Counter()
        self._seconds: defaultdict[int, float] = defaultdict(float)

    @property
    def unmeasured(self) -> set[int]:
        return {bot for bot, left in self._by_bot.items() if left and not self._games[bot]}

    def add(self, block: Block, stored: Stored) -> None:
        games = len(stored.games)
        self.done += games
        self._take(block.table, games)
        for entrant, spent in zip(block.seats, stored.usage, strict=True):
            self._games[entrant.id] += games
            self._decisions[entrant.id] += spent.decisions
            self._seconds[entrant.id] += spent.seconds

    def withdraw(self, bot: int) -> None:
        for table, lineup in self._lineups.items():
            if bot in lineup:
                self._take(table, self._by_table[table])

    def seconds_a_game(self, lineup: Lineup) -> float | None:
        """The bots' own time; None if one of them has yet to finish a game."""
        if all(self._games[bot] for bot in lineup):
            return sum(map(self._pace, lineup))
        return None

    def progress(self, workers: int) -> Progress:
        seconds = monotonic() - self._began
        total = self.done + self._left
        now = _Spent(seconds, self.done, self.spans, sum(self._seconds.values()), self.starting)
        if self._steady is None and not self.unmeasured:
            self._steady = now
        since = _Spent(*map(sub, now, self._steady or now))
        if not any(since.clock >= clock and since.games >= games for clock, games in _EVIDENCE):
            return Progress(self.done, total, seconds, None, [])
        ahead = {bot: left * self._pace(bot) for bot, left in self._by_bot.items() if left}
        # Starts follow the changes of opponent. All else, such as refereeing, follows the games.
        starts = since.starting * max(0, self._span_count - self.spans) / (since.spans + 10)
        rest = max(0.0, since.clock * workers - since.thinking - since.starting) / since.games
        work = sum(ahead.values()) + starts + rest * self._left
        return Progress(self.done, total, seconds, work / workers, self._slow(ahead, work))

    def _slow(self, ahead: dict[int, float], work: float) -> list[SlowBot]:
        """Up to three bots that have the most thinking `ahead`, if each has a real part of it."""
        slow = []
        for bot in sorted(ahead, key=ahead.__getitem__, reverse=True)[:3]:
            decision = self._seconds[bot] / max(1, self._decisions[bot])
            if decision >= _SLOW and ahead[bot] > 0.1 * sum(ahead.values()):
                slow.append(SlowBot(self._playing[bot], ahead[bot] / work, decision))
        return slow

    def _pace(self, bot: int) -> float:
        return self._seconds[bot] / self._games[bot]

    def _take(self, table: int, games: int) -> None:
        games = min(games, self._by_table[table])
        self._by_table[table] -= games
        self._left -= games
        self._by_bot.subtract(dict.fromkeys(self._lineups[table], games))
