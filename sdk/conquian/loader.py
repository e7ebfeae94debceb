"""Import an author's file, find its bot, and word what goes wrong there. Not public."""

import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from types import ModuleType

from conquian.bot import Bot
from conquian.errors import ConquianError
from conquian.seeding import seed_globals

# The entry file gets a name of its own, so that a `random.py` replaces nothing, and a package,
# so that relative imports work.
PACKAGE = "submitted"
_SDK = os.path.dirname(os.path.abspath(__file__))


class NoBot(ConquianError):
    """The file imports, but does not define exactly one bot."""


def load(entry: str, root: str) -> type[Bot]:
    """Run the file `entry`, which lies in the bot's folder `root`, and return its bot."""
    path = os.path.abspath(os.path.join(root, entry))
    folder, name = os.path.split(path)
    # After the standard library, which no helper may shadow, and before installed packages.
    installed = [i for i, part in enumerate(sys.path) if part.endswith("-packages")]
    place = installed[0] if installed else len(sys.path)
    sys.path[place:place] = dict.fromkeys([folder, os.path.abspath(root)])

    package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
    package.__path__ = [folder]
    module_name = f"{PACKAGE}.{os.path.splitext(name)[0].replace('.', '_')}"
    spec = spec_from_loader(module_name, SourceFileLoader(module_name, path))
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[module_name] = module_from_spec(spec)
    seed_globals(0)
    spec.loader.exec_module(module)
    seed_globals(0)  # this loads numpy.random, if need be, on the start-up allowance
    return _the_bot(module, name)


def _the_bot(module: ModuleType, file: str) -> type[Bot]:
    classes = [v for v in vars(module).values() if isinstance(v, type)]
    own = list(dict.fromkeys(c for c in classes if c.__module__ == module.__name__))
    bots = [c for c in own if issubclass(c, Bot)]
    leaves = [c for c in bots if not any(c in other.__mro__[1:] for other in bots)]
    if len(leaves) > 1:
        names = ", ".join(c.__name__ for c in leaves)
        raise NoBot(
            f"{file} defines {len(leaves)} bots: {names}. "
            "Keep one, and move the others to files of their own."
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


def describe(error: BaseException, root: str) -> tuple[str, str]:
    """An error as its type and text, and as a traceback that starts in the author's code."""
    import traceback

    report = traceback.TracebackException.from_exception(error)
    while report.stack and report.stack[0].filename.startswith((_SDK + os.sep, "<frozen")):
        del report.stack[0]
    try:
        text = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:
        text = "(its text could not be printed)"
    message = f"{type(error).__name__}: {text}" if text else type(error).__name__
    prefix = os.path.abspath(root) + os.sep
    return message.replace(prefix, ""), "".join(report.format()).replace(prefix, "")
