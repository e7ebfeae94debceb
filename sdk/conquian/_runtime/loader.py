"""Imports an author's file, and finds its bot."""

import inspect
import os
from collections.abc import Collection
from types import ModuleType

from conquian._runtime.importing import import_entry
from conquian._seeding import seed_globals
from conquian.bot import Bot
from conquian.errors import ConquianError


class NoBot(ConquianError):
    """The file imports, but has no bot that can be made as asked."""


def load_bot(entry: str, root: str, name: str = "", parameters: Collection[str] = ()) -> type[Bot]:
    """Run the file `entry`, which lies in the bot's folder `root`, and return its bot.

    `name` picks its class, which must take `parameters`.
    It takes over this process's `sys.path`, `sys.argv` and `__main__`.
    """
    seed_globals(0)
    module = import_entry(entry, os.path.abspath(root))
    seed_globals(0)  # if the bot uses NumPy, numpy.random loads here and not in a decision
    bot = _named_bot(module, name) if name else bot_in(module)
    if parameters:
        _check_parameters(bot, parameters)
    return bot


def _named_bot(module: ModuleType, name: str) -> type[Bot]:
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    bots = {
        key: c for key, c in classes.items() if issubclass(c, Bot) and c.choose is not Bot.choose
    }
    if name not in bots:
        file = os.path.basename(module.__file__ or "")
        raise NoBot(f"{file} has no bot called {name}. It has {', '.join(bots) or 'none'}.")
    return bots[name]


def _check_parameters(bot: type[Bot], given: Collection[str]) -> None:
    own = bot.__init__ is not object.__init__
    taken = list(inspect.signature(bot.__init__).parameters.values())[1:] if own else []
    by_name = [p for p in taken if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    names = [p.name for p in by_name]
    wrong = [name for name in given if name not in names]
    if wrong and not any(p.kind is p.VAR_KEYWORD for p in taken):
        right = f"It takes {', '.join(names)}."
        advice = f"It takes none. Give it `def __init__(self, {wrong[0]}=...)`."
        raise NoBot(f"{bot.__name__} has no parameter {wrong[0]}. {right if names else advice}")
    if lacking := [p.name for p in by_name if p.default is p.empty and p.name not in given]:
        raise NoBot(f"{bot.__name__} needs a value for {', '.join(lacking)} too.")


def bot_in(module: ModuleType) -> type[Bot]:
    """The one bot that `module` defines."""
    file = os.path.basename(module.__file__ or "")
    classes = [v for v in vars(module).values() if isinstance(v, type)]
    own = list(dict.fromkeys(c for c in classes if c.__module__ == module.__name__))
    bots = [c for c in own if issubclass(c, Bot)]
    leaves = [c for c in bots if not any(c in other.__mro__[1:] for other in bots)]
    if len(leaves) > 1:
        names = ", ".join(c.__name__ for c in leaves)
        raise NoBot(
            f"{file} defines {len(leaves)} bots: {names}. "
            f'Pick one, as in {file}:{leaves[0].__name__}, or with class = "..." in a bot.toml.'
        )
    if not leaves:
        name = next((c.__name__ for c in own if hasattr(c, "choose")), "MyBot")
        raise NoBot(
            f"{file} defines no subclass of conquian.Bot. "
            f"Write `class {name}(Bot):` with a method `choose(self, view)`."
        )
    if leaves[0].choose is Bot.choose:
        raise NoBot(f"{leaves[0].__name__} in {file} needs a method `choose(self, view)`.")
    return leaves[0]
