"""The class that authors subclass, and the one way that it is called."""

import random
import time
from functools import cached_property

from conquian.moves import Move
from conquian.outcome import Result
from conquian.seeding import seed_globals
from conquian.view import View

DEFAULT_MOVE_TIME = 1.0


class Bot:
    """Subclass this and write `choose`. That is a whole bot:

        class Greedy(Bot):
            def choose(self, view: View) -> Move:
                return max(view.moves, key=lambda move: len(move.meld))

    Each game gets a new instance, made with no arguments; its `__init__` is charged to its first
    decision. Keep what you learn on `self`, because one process plays many games at once.
    Load large data at the top of the file, where the start-up allowance pays for it.
    """

    # Long names, so that they meet none of an author's own.
    _conquian_seed = 0
    _conquian_deadline: float | None = None

    def choose(self, view: View) -> Move:
        """Return one of `view.moves`. A lone legal move is played for you, without a call."""
        raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, view).")

    def round_over(self, view: View) -> None:
        """Optional. A round has ended: see `view.outcome`, and `view.known` for the hands."""

    def game_over(self, result: Result) -> None:
        """Optional. The game has ended, and this instance will not be called again."""

    @cached_property
    def rng(self) -> random.Random:
        """Random numbers seeded for this game, so that it can be played again exactly."""
        return random.Random(self._conquian_seed)

    @property
    def time_left(self) -> float:
        """Seconds of CPU time left for this decision. Time asleep is charged too, but not shown.

        A bot that reads this may choose differently when a game is repeated.
        """
        if self._conquian_deadline is None:  # called by hand, as in a unit test
            self._conquian_deadline = time.process_time() + DEFAULT_MOVE_TIME
        return max(0.0, self._conquian_deadline - time.process_time())


class Player:
    """One bot in one game. The arena, `play` and the debugger all call bots through this.

    A `deadline` is a reading of `time.process_time`.
    """

    __slots__ = ("_bot", "_choices", "_given", "_seed")

    def __init__(self, bot: type[Bot] | Bot, seed: int) -> None:
        self._given = bot
        self._bot: Bot | None = None
        self._seed = seed
        self._choices = 0

    def choose(self, view: View, deadline: float) -> Move:
        """What the bot returns, unchecked."""
        self._choices += 1
        return self._ready(deadline).choose(view)

    def round_over(self, view: View, deadline: float) -> None:
        if hears(self._given, "round_over"):
            self._ready(deadline).round_over(view)

    def game_over(self, result: Result, deadline: float) -> None:
        if hears(self._given, "game_over"):
            self._ready(deadline).game_over(result)

    def _ready(self, deadline: float) -> Bot:
        seed_globals(self._seed + (self._choices << 64))
        bot = self._bot
        if bot is not None:
            bot.__dict__["_conquian_deadline"] = deadline
            return bot
        given = self._given
        bot = self._bot = given if isinstance(given, Bot) else given.__new__(given)
        # Set before __init__ runs, which may use them and need not call super().
        bot.__dict__.pop("rng", None)
        bot.__dict__.update(_conquian_seed=self._seed, _conquian_deadline=deadline)
        if bot is not given:
            type(bot).__init__(bot)
        return bot


def hears(bot: type[Bot] | Bot, method: str) -> bool:
    """Whether the bot overrides one of the optional methods."""
    return getattr(type(bot) if isinstance(bot, Bot) else bot, method) is not getattr(Bot, method)
