"""Finds the program that a bot.toml names, and what must be readable for it to run."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from conquian_arena.errors import ArenaError
from conquian_arena.hosting.sandbox.exposure import Exposure, inside, outermost

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    listable: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)


def resolve(words: Sequence[str], exposure: Exposure) -> Command:
    """How to run `words`. A stranger wrote them, so they expose nothing that is not on PATH."""
    name, *arguments = words
    if any("\0" in word for word in words):
        raise ArenaError("The bot's command holds a NUL character. Correct it in bot.toml.")
    if "/" in name and not os.path.isabs(name):
        return Command(tuple(words))  # one of the bot's own files

    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    found = shutil.which(name, path=os.pathsep.join([*folders, SYSTEM_PATH]))
    real = os.path.realpath(found) if found else ""
    if name in ("python", "python3") or real == exposure.interpreter:
        roots = tuple(os.path.dirname(folder) for folder in exposure.sdk.values())
        path = {"PYTHONPATH": os.pathsep.join([*roots, *exposure.path])}
        return Command((exposure.interpreter, *arguments), listable=roots, environment=path)
    if not found:
        raise ArenaError(
            f"The bot's command starts with {name!r}, and no such program is on PATH. Install it, "
            f"or, if it is a file of the bot, write ./{os.path.basename(name)} in bot.toml."
        )
    if inside(real, exposure.readable):
        # By its given name where that can be seen: some programs act on what they are called.
        return Command((found if inside(found, exposure.readable) else real, *arguments))
    if Path(found).parent not in map(Path, folders):
        raise ArenaError(
            f"The bot's command starts with {name!r}, which is neither a system program nor on "
            "PATH, so bots may not read it. Add its folder to PATH, or name another in bot.toml."
        )
    return Command(
        (real, *arguments),
        readable=outermost([real, *_runtime_folders(Path(real))]),
        environment={"PATH": f"{os.path.dirname(real)}:{SYSTEM_PATH}"},
    )


def _runtime_folders(program: Path) -> list[str]:
    """The libraries of a runtime with a prefix of its own, as nvm and SDKMAN install them."""
    prefix, home = program.parent.parent, Path(os.path.realpath(os.path.expanduser("~")))
    if program.parent.name != "bin" or home.is_relative_to(prefix) or prefix == home / ".local":
        return []
    return [str(prefix / "lib"), str(prefix / "lib64")]
