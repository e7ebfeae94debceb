"""The names of bots and of their files."""

import os
import unicodedata
from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import count
from pathlib import Path

from conquian_arena.errors import Refusal, for_caller

MAX_NAME = 100
USUAL_STEMS = ("bot", "main")
PACKED = (".zip", ".tar.gz", ".tgz", ".tar")  # the endings of the archives that are opened

_INVISIBLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINERS = "\u200c\u200d"  # invisible, but Persian and Indic spelling needs them


class BadName(Refusal):
    """A name that no bot may have. `problem` says why, and leaves out the advice."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem

    def __str__(self) -> str:
        option = for_caller(command="submit --name", python="`League.submit(name=...)`")
        return f"{self.problem} Rename it, or choose another with {option}."


@lru_cache(maxsize=1 << 14)
def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, Unicode form or spacing."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", name).casefold())
    return " ".join("".join(char for char in folded if char not in _JOINERS).split())


def numbered(name: str, taken: Container[str]) -> str:
    """`name`, or else `name-2` and so on: the first whose key is not `taken`."""
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(name for name in names if name_key(name) not in taken)


def check_name(name: str) -> str:
    """`name` as it should be stored: in NFC, without spaces around it. Raises BadName."""
    name = unicodedata.normalize("NFC", name).strip(" ")
    if len(name) > MAX_NAME:
        raise BadName(f"The name {name[:30]!r}… is over {MAX_NAME} characters long.")
    for char in name:
        if is_control(char):
            raise BadName(f"The name {name!r} holds a control character (U+{ord(char):04X}).")
    if not name_key(name):
        raise BadName("A name cannot be empty.")
    return name.strip()


def is_control(char: str) -> bool:
    """Whether it is an invisible character that no name may hold."""
    return unicodedata.category(char) in _INVISIBLE and char not in _JOINERS


def default_name(path: Path) -> str:
    """A folder's name, or a file's without its extension; bot.py takes its folder's."""
    name = path.name
    if not path.is_dir():
        name = stem(name)
        if name.casefold().removesuffix(".py") in USUAL_STEMS:
            name = path.parent.name or name
    return disk_name(name)


def stem(name: str) -> str:
    """A file's name without its extension."""
    if name.lower().endswith(".tar.gz"):
        name = name.rpartition(".")[0]
    return python_name(name).rpartition(".")[0] or name


def python_name(name: str) -> str:
    """`name` with an ending such as .PY or Notepad's .py.txt changed to .py."""
    for ending in (".py.txt", ".py.py", ".pyw", ".py"):
        if name.lower().endswith(ending):
            return f"{name[: -len(ending)]}.py"
    return name


def decode_name(raw: bytes) -> str:
    """A file name from a zip: UTF-8, or else the code page that Windows uses in western Europe."""
    try:
        name = raw.decode()
    except UnicodeDecodeError:
        name = raw.decode("cp850")
    return unicodedata.normalize("NFC", name)


def disk_name(name: str) -> str:
    """A name that the system gave. UTF-8 is read as UTF-8 in any locale, so that digests agree."""
    try:
        return unicodedata.normalize("NFC", os.fsencode(name).decode())
    except UnicodeError:
        # Either the locale has read it, or it has bytes from a zip that another tool unpacked.
        return decode_name(name.encode(errors="surrogateescape"))


def some(names: Iterable[str], most: int = 8) -> str:
    """A list for a message, cut short if it is long."""
    ordered = sorted(set(names))
    rest = f" and {len(ordered) - most} more" if len(ordered) > most else ""
    return ", ".join(ordered[:most]) + rest
