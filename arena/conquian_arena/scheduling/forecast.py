"""How far a run has come, and how long the rest should take, from each bot's measured pace."""

from collections import Counter
from operator import sub
from time import monotonic
from typing import NamedTuple

from conquian_arena.records.blocks import Block
from conquian_arena.records.runs import Progress, SlowBot
from conquian_arena.scheduling.missing_games import MissingGames
from conquian_arena.scheduling.schedule import Pace
from conquian_arena.store import Stored

# A forecast waits for one of these, in seconds and games of steady play. Among fewer games, one
# process start would pass for the cost of every game.
_EVIDENCE = ((1.5, 200), (10.0, 1))
_SLOW = 0.001  # seconds a decision; a quicker bot is never worth naming


class _Spent(NamedTuple):
    """Running totals."""

    clock: float
    games: int
    visits: int
    thinking: float
    starting: float


class Forecast:
    def __init__(self, missing: MissingGames) -> None:
        self.done = 0
        self.visits = 0  # begun
        self.starting = 0.0  # seconds spent on starting bots
        self._visit_count = missing.visit_count()
        self._steady: _Spent | None = None  # when the last bot was first timed
        self._began = monotonic()
        self._playing = missing.playing
        self._lineups = {lineup.id: lineup.bots for lineup in missing.lineups}
        self._by_lineup = missing.games()  # the games left
        self._left = self._by_lineup.total()
        self._by_bot: Counter[int] = Counter()
        for lineup, games in self._by_lineup.items():
            self._by_bot.update(dict.fromkeys(self._lineups[lineup], games))
        self.pace = Pace()

    @property
    def untimed(self) -> set[int]:
        return {bot for bot, left in self._by_bot.items() if left and not self.pace.games[bot]}

    def add(self, block: Block, stored: Stored) -> None:
        games = len(stored.games)
        self.done += games
        self._take(block.lineup, games)
        self.pace.add(block, stored)

    def withdraw(self, bot: int) -> None:
        for lineup, bots in self._lineups.items():
            if bot in bots:
                self._take(lineup, self._by_lineup[lineup])

    def progress(self, workers: int) -> Progress:
        seconds = monotonic() - self._began
        total = self.done + self._left
        thinking = sum(self.pace.seconds.values())
        now = _Spent(seconds, self.done, self.visits, thinking, self.starting)
        if self._steady is None and not self.untimed:
            self._steady = now
        since = _Spent(*map(sub, now, self._steady or now))
        if not any(since.clock >= clock and since.games >= games for clock, games in _EVIDENCE):
            return Progress(self.done, total)
        ahead = {bot: n * self.pace.seconds_a_game([bot]) for bot, n in self._by_bot.items() if n}
        # Starts follow the changes of opponent. All else, such as refereeing, follows the games.
        starts = since.starting * max(0, self._visit_count - self.visits) / (since.visits + 10)
        rest = max(0.0, since.clock * workers - since.thinking - since.starting) / since.games
        work = sum(ahead.values()) + starts + rest * self._left
        return Progress(self.done, total, work / workers, slow=self._slow(ahead, work))

    def _slow(self, ahead: dict[int, float], work: float) -> tuple[SlowBot, ...]:
        """Up to three bots that have the most thinking `ahead`, if each has a real part of it."""
        slow = []
        for bot in sorted(ahead, key=ahead.__getitem__, reverse=True)[:3]:
            decision = self.pace.seconds[bot] / max(1, self.pace.decisions[bot])
            if decision >= _SLOW and ahead[bot] > 0.1 * sum(ahead.values()):
                slow.append(SlowBot(self._playing[bot], ahead[bot] / work, decision))
        return tuple(slow)

    def _take(self, lineup: int, games: int) -> None:
        games = min(games, self._by_lineup[lineup])
        self._by_lineup[lineup] -= games
        self._left -= games
        self._by_bot.subtract(dict.fromkeys(self._lineups[lineup], games))
