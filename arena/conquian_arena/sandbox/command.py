"""Finds the program that a bot.toml names, and what must be readable for it to run."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from conquian_arena.errors import Refusal, for_page
from conquian_arena.sandbox.readable_paths import ReadablePaths, inside, outermost

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    listable: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)


def resolve(words: Sequence[str], paths: ReadablePaths) -> Command:
    """How to run `words`. They are untrusted, so only a program on PATH is made readable."""
    name, *arguments = words
    if any("\0" in word for word in words):
        raise Refusal("The bot's command holds a NUL character. Correct it in bot.toml.")
    if os.path.dirname(name) and not os.path.isabs(name):
        return Command(tuple(words))  # one of the bot's own files

    quoted = repr(name[:200])
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    found = shutil.which(name, path=os.pathsep.join([*folders, SYSTEM_PATH]))
    real = os.path.realpath(found) if found else ""
    if name in ("python", "python3") or real == paths.interpreter:
        roots = tuple(os.path.dirname(folder) for folder in paths.sdk.values())
        path = {"PYTHONPATH": os.pathsep.join([*roots, *paths.site_packages])}
        return Command((paths.interpreter, *arguments), listable=roots, environment=path)
    if not found:
        install = for_page("Ask your organiser to install it", otherwise="Install it")
        raise Refusal(
            f"The bot's command starts with {quoted}, and no such program is on PATH. {install}, "
            f"or, if it is a file of the bot, write ./{os.path.basename(name)[:200]} in bot.toml."
        )
    if inside(real, paths.readable):
        # Keep the unresolved name if bots can read it: some programs depend on argv[0].
        return Command((found if inside(found, paths.readable) else real, *arguments))
    if Path(found).parent not in map(Path, folders):
        add = for_page("Ask your organiser to add", otherwise="Add")
        raise Refusal(
            f"The bot's command starts with {quoted}, which is neither a system program nor on "
            f"PATH, so bots may not read it. {add} its folder to PATH, or name another in bot.toml."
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
