"""The class that authors subclass, and `Player`, through which every bot is called."""

import random
import sys
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property
from types import FrameType
from typing import Any, cast

from conquian._seeding import seed_globals
from conquian.moves import Move
from conquian.outcome import Result
from conquian.view import View

DEFAULT_MOVE_TIME = 1.0

_FACTORY_SEED = ContextVar("seed", default=0)  # seeds `rng` while a factory runs the __init__
_CALLS = ("choose", "round_over", "game_over")  # each has a clock of its own
_deadlines: list[float] = []  # of the calls that a `Player` has under way, the innermost last


class Bot:
    """Subclass this and write `choose`. That is a whole bot:

        class Greedy(Bot):
            def choose(self, view: View) -> Move:
                return max(view.moves, key=lambda move: len(move.meld))

    Each game gets a new instance, made with any parameters; its `__init__` is charged to its first
    decision. Keep what you learn on `self`, because one process plays many games at once.
    Load large data at the top of the file, where it is charged to the start-up time.
    """

    # Long names, so that they do not clash with an author's own.
    _conquian_seed: int | None = None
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
        seed = self._conquian_seed
        return random.Random(_FACTORY_SEED.get() if seed is None else seed)

    @property
    def time_left(self) -> float:
        """Seconds of CPU time left for this decision. Time asleep is charged too, but not shown.

        It is safe to work until this is 0, and then return. A bot that reads it may choose
        differently when a game is repeated. Called by hand, as in a test, each decision has 1 s.
        """
        now = time.process_time()
        if under_way := _deadlines[-1:]:  # any bot that the seated one consults shares its clock
            return max(0.0, under_way[0] - now)
        deadline = self._conquian_deadline or now + DEFAULT_MOVE_TIME
        if call := _call_by_hand():
            # Kept in the call's frame, so that it ends with the call and no method needs wrapping.
            deadline = call.f_locals.setdefault("_conquian_deadline", now + DEFAULT_MOVE_TIME)
        self.__dict__["_conquian_deadline"] = deadline  # for its other threads
        return max(0.0, deadline - now)


def _call_by_hand() -> FrameType | None:
    """The outermost call on this thread of a bot's `choose`, `round_over` or `game_over`."""
    call = None
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        code = frame.f_code
        is_method = code.co_name in _CALLS and code.co_argcount > 0
        if is_method and isinstance(frame.f_locals.get(code.co_varnames[0]), Bot):
            call = frame
        frame = frame.f_back
    return call


class Player:
    """One bot in one game. The arena, `play` and the debugger all call bots through this.

    A `deadline` is a reading of `time.process_time`.
    """

    __slots__ = ("_bot", "_choices", "_given", "_parameters", "_seed")

    def __init__(self, bot: Callable[[], Bot] | Bot, seed: int, parameters: str = "") -> None:
        """`parameters` are for a class. As JSON, they give each game lists of its own."""
        self._parameters = parameters
        self._given = bot
        self._bot: Bot | None = None
        self._seed = seed
        self._choices = 0

    def choose(self, view: View, deadline: float) -> Move:
        """What the bot returns, unchecked."""
        self._choices += 1
        _deadlines.append(deadline)
        try:
            return self._ready(deadline).choose(view)
        finally:
            _deadlines.remove(deadline)

    def round_over(self, view: View, deadline: float) -> None:
        if hears(self._given, "round_over"):
            _deadlines.append(deadline)
            try:
                self._ready(deadline).round_over(view)
            finally:
                _deadlines.remove(deadline)

    def game_over(self, result: Result, deadline: float) -> None:
        if hears(self._given, "game_over"):
            _deadlines.append(deadline)
            try:
                self._ready(deadline).game_over(result)
            finally:
                _deadlines.remove(deadline)

    def _ready(self, deadline: float) -> Bot:
        seed_globals(self._seed + (self._choices << 64))
        bot = self._bot
        if bot is not None:
            bot.__dict__["_conquian_deadline"] = deadline
            return bot
        given, fields = self._given, {"_conquian_seed": self._seed, "_conquian_deadline": deadline}
        if isinstance(given, type):
            bot = self._bot = cast(Bot, given.__new__(given))  # type: ignore[call-overload]
            bot.__dict__.update(fields)  # before __init__, which may use them
            type(bot).__init__(bot, **read_parameters(self._parameters))
            return bot
        if isinstance(given, Bot):
            bot = given
            bot.__dict__.pop("rng", None)
        else:
            bot = self._from_factory(given)
        bot.__dict__.update(fields)
        self._bot = bot
        return bot

    def _from_factory(self, factory: Callable[[], object]) -> Bot:
        before = _FACTORY_SEED.set(self._seed)
        try:
            bot = factory()
        finally:
            _FACTORY_SEED.reset(before)
        if not isinstance(bot, Bot):
            raise TypeError(f"{factory!r} returned {bot!r}, and not an instance of conquian.Bot.")
        return bot


def read_parameters(parameters: str) -> dict[str, Any]:
    if not parameters:
        return {}
    import json  # most bots have none, and should not wait for it to load

    return cast(dict[str, Any], json.loads(parameters))


def hears(bot: Callable[[], Bot] | Bot, method: str) -> bool:
    """Whether the bot may override one of the optional methods. A factory's bot always may."""
    found = getattr(type(bot) if isinstance(bot, Bot) else bot, method, None)
    return found is not getattr(Bot, method)
