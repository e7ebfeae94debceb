"""The names of bots and of their files."""

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from conquian_arena.errors import ArenaError

MAX_NAME = 100
USUAL_STEMS = ("bot", "main")

_UNSEEN = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINERS = "\u200c\u200d"  # invisible, but Persian and Indic spelling needs them


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, Unicode form or spacing."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", name).casefold())
    return " ".join("".join(char for char in folded if char not in _JOINERS).split())


def check_name(name: str) -> str:
    """`name` as it should be stored: composed and trimmed. Raises ArenaError if it is unfit."""
    name = unicodedata.normalize("NFC", name).strip(" ")
    advice = "Rename it, or choose another with submit --name."
    if len(name) > MAX_NAME:
        raise ArenaError(f"The name {name[:30]!r}… is over {MAX_NAME} characters long. {advice}")
    for char in name:
        if unicodedata.category(char) in _UNSEEN and char not in _JOINERS:
            raise ArenaError(
                f"The name {name!r} holds a control character (U+{ord(char):04X}). {advice}"
            )
    if not name_key(name):
        raise ArenaError(f"A bot's name cannot be empty. {advice}")
    return name.strip()


def default_name(path: Path) -> str:
    """A folder's name, or a file's without its extension; bot.py takes its folder's."""
    name = path.name
    if not path.is_dir():
        name = python_name(name).rpartition(".")[0] or name
        if name.casefold().removesuffix(".py") in USUAL_STEMS:
            name = path.parent.name or name
    return decode_name(os.fsencode(name))


def python_name(name: str) -> str:
    """`name` ending in .py, if it is Python that Windows or Notepad gave another ending."""
    for ending in (".py.txt", ".py.py", ".pyw", ".py"):
        if name.lower().endswith(ending):
            return f"{name[: -len(ending)]}.py"
    return name


def decode_name(raw: bytes) -> str:
    """A file name of unknown encoding: UTF-8, or else what Windows writes in western zips."""
    try:
        name = raw.decode()
    except UnicodeDecodeError:
        name = raw.decode("cp850")
    return unicodedata.normalize("NFC", name)


def some(names: Iterable[str], most: int = 8) -> str:
    """A list for a message, cut short if it is long."""
    ordered = sorted(set(names))
    rest = f" and {len(ordered) - most} more" if len(ordered) > most else ""
    return ", ".join(ordered[:most]) + rest
