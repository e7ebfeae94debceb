"""Bots that are Python objects of the calling program: classes, factories and functions."""

import inspect
import os
import sys
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from conquian import Bot, Move, View
from conquian._arena import bot_in
from conquian_arena.errors import UsageError
from conquian_arena.intake.builtin import PACKAGE, example_paths
from conquian_arena.intake.names import MAX_NAME, check_name, default_name
from conquian_arena.intake.submission import Submission
from conquian_arena.records.bots import Program

AnyBot = str | os.PathLike[str] | Bot | Callable[[], Bot] | Callable[[View], Move]

_KINDS = "a path, an example's name, a Bot subclass, a factory of bots, or a function of a view"


class BotObject(NamedTuple):
    given: object
    make: Callable[[], Bot]  # called once for each game
    name: str
    file_name: str  # what it would be called if its file were submitted

    def submission(self, name: str | None) -> Submission:
        """It has no snapshot. The digest only gives its games their ids."""
        program = Program(sha256(f"object {self.name}".encode()).hexdigest())
        return Submission(check_name(name or self.name), f"python:{self.name}", program)


def path_or_object(given: AnyBot) -> str | BotObject:
    """Tell a path or an example's name from an object. Raises UsageError if it is neither."""
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    origin: Any = given
    while isinstance(origin, partial):
        origin = origin.func
    is_class = isinstance(origin, type)
    if not hasattr(origin, "__name__"):
        origin = type(origin)
    name = origin.__name__.strip("<>")
    return BotObject(
        given, _factory(given, is_class, origin), _with_arguments(name, given), _file_name(origin)
    )


def example_object(name: str) -> BotObject:
    module = f"{PACKAGE}.{name}.bot" if example_paths()[name].is_dir() else f"{PACKAGE}.{name}"
    return BotObject(name, bot_in(import_module(module)), name, name)


def _factory(given: Any, is_class: bool, origin: Any) -> Callable[[], Bot]:
    if isinstance(given, Bot):
        return partial(_fresh_copy, given)
    if is_class and not issubclass(origin, Bot):
        raise UsageError(f"{origin.__name__} is not a Bot. Write `class {origin.__name__}(Bot):`.")
    if is_class or _takes(given, 0):
        return given  # type: ignore[no-any-return]
    if _takes(given, 1):
        return partial(_FunctionBot, given)
    raise UsageError(f"{repr(given)[:80]} is not a bot. Give {_KINDS}.")


def _takes(function: Any, arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except (TypeError, ValueError):
        return False
    return True


def _fresh_copy(bot: Bot) -> Bot:
    copy = deepcopy(bot)
    vars(copy).pop("rng", None)  # each game seeds its own
    return copy


class _FunctionBot(Bot):
    def __init__(self, function: Callable[[View], Move]) -> None:
        self._function = function

    def choose(self, view: View) -> Move:
        return self._function(view)


def _with_arguments(name: str, given: object) -> str:
    """Variants of one bot are told apart by their simple arguments: `Tuned(w=0.3)`."""
    if not isinstance(given, partial):
        return name
    arguments = [("", value) for value in given.args]
    arguments += [(f"{key}=", value) for key, value in given.keywords.items()]
    shown = [f"{key}{value}" for key, value in arguments if isinstance(value, int | float | str)]
    longer = f"{name}({', '.join(shown)})"
    return longer if shown and len(longer) < MAX_NAME - 10 and longer.isprintable() else name


def _file_name(origin: Any) -> str:
    """A class from a notebook or a script has no file of its own: `MyBot` stands for mybot.py."""
    module = sys.modules.get(origin.__module__)
    file = getattr(module, "__file__", None)
    if file and module and module.__name__ != "__main__" and isinstance(origin, type):
        own = [v for v in vars(module).values() if getattr(v, "__module__", "") == module.__name__]
        bots = [v for v in own if isinstance(v, type) and issubclass(v, Bot)]
        if origin in bots and all(issubclass(origin, other) for other in bots):
            return default_name(Path(file))
    return str(origin.__name__).strip("<>").lower()
