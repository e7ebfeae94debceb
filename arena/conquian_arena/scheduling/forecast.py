"""How far a run has come, and how long the rest should take, from each bot's measured pace."""

from collections.abc import Mapping
from functools import partial

from conquian_arena.records.blocks import Block
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.countdown import PATIENCE, Countdown
from conquian_arena.records.runs import Progress, SlowBot
from conquian_arena.scheduling.schedule import Pace
from conquian_arena.store import Stored

_SLOW = 0.001  # seconds a decision; a quicker bot is never worth naming
_STARTING_SHARE = 0.25  # of the workers' time; above it, a run has yet to reach its pace


class Forecast:
    def __init__(self, bots: Mapping[int, BotVersion]) -> None:
        self.done = 0
        self.starting = 0.0  # seconds spent on starting bots
        self.visits = 0  # changes of opponent so far
        self.all_visits = 0  # in the whole run, if that is known
        self.pace = Pace()
        self._bots = bots
        self._countdown = Countdown()

    def add(self, block: Block, stored: Stored) -> None:
        self.done += len(stored.games)
        self.pace.add(block, stored)

    def progress(self, workers: int, games: int, by_bot: Mapping[int, float]) -> Progress:
        """`games` are left to play, and `by_bot` says how many of them each bot sits in."""
        pace, total = self.pace, self.done + games
        ahead = {bot: n * pace.seconds_a_game([bot]) for bot, n in by_bot.items() if n}
        if not pace.is_known(ahead):
            return Progress(self.done, total)
        estimate = partial(self._estimate, workers, games, sum(ahead.values()))
        spent = sum(pace.seconds.values()), self.starting, self.visits
        left = self._countdown.seconds_left(estimate, self.done, *spent)
        if not left:
            return Progress(self.done, total)
        return Progress(self.done, total, left, slow=self._slow(ahead, left * workers))

    def _estimate(
        self,
        workers: int,
        games_ahead: int,
        thinking_ahead: float,
        seconds: float,
        games: int,
        thinking: float,
        starting: float,
        visits: int,
    ) -> float | None:
        """The seconds left, given that the last `seconds` went on so many `games`."""
        # Most bots are started early on, and only once.
        if starting > _STARTING_SHARE * seconds * workers and self._countdown.age < PATIENCE:
            return None
        # Starts follow the changes of opponent. All else, such as refereeing, follows the games.
        starts = starting * max(0, self.all_visits - self.visits) / (visits + 10)
        rest = max(0.0, seconds * workers - thinking - starting) / games
        return (thinking_ahead + starts + rest * games_ahead) / workers

    def _slow(self, ahead: dict[int, float], work: float) -> tuple[SlowBot, ...]:
        """Up to three bots that have the most thinking `ahead`, if each has a real part of it."""
        slow = []
        for bot in sorted(ahead, key=ahead.__getitem__, reverse=True)[:3]:
            decision = self.pace.seconds[bot] / max(1, self.pace.decisions[bot])
            if decision >= _SLOW and ahead[bot] > 0.1 * sum(ahead.values()):
                slow.append(SlowBot(self._bots[bot], ahead[bot] / work, decision))
        return tuple(slow)
