"""Errors and notes for the user. The commands print them as messages, never as tracebacks."""

import logging
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

log = logging.getLogger("conquian_arena")  # notes go here at INFO, so the API prints nothing

Caller = Literal["command", "python", "page"]  # the last is a hosted league's visitor
_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


class ArenaError(Exception):
    """Something could not be done. The text says what, why, and what to do next."""


class UsageError(ArenaError):
    """An argument is wrong."""


class Refusal(ArenaError):
    """What was handed in cannot be accepted. Only this error is ever held against its sender."""


class MachineFault(ArenaError):
    """This machine, its disk, or a limit that was set on it has failed. No bot is to blame."""


@contextmanager
def called_from(caller: Caller) -> Iterator[None]:
    """Word messages for this caller. The outermost counts, since commands call the API."""
    token = _caller.set(_caller.get() or caller)
    try:
        yield
    finally:
        _caller.reset(token)


def for_caller(*, command: str, python: str) -> str:
    """Whichever wording suits the reader of a message."""
    return python if _caller.get() == "python" else command


def for_page(wording: str, *, otherwise: str) -> str:
    """The wording for a hosted league's visitor, who has neither its commands nor its files."""
    return wording if _caller.get() == "page" else otherwise


def raise_limit(key: str) -> str:
    """How the reader of a message can have one of the league's limits raised."""
    return for_page(
        "ask your organiser to raise the limit", otherwise=f"raise {key} in league.toml"
    )


def argument(name: str, value: object = None) -> str:
    """A keyword argument as a message should name it: `max_rounds=2`, or --max-rounds 2."""
    flag = "--for" if name == "time" else f"--{name.replace('_', '-')}"
    if value is None:
        return for_caller(command=flag, python=f"`{name}`")
    return for_caller(
        command=flag if value is True else f"{flag} {value}", python=f"`{name}={value!r}`"
    )


def arguments(*names: str) -> str:
    """Several arguments as a message should name them: "--a, --b and --c"."""
    *most, last = map(argument, names)
    return f"{', '.join(most)} and {last}" if most else last


def quoted(word: object) -> str:
    """A word of a suggested command, quoted as the reader's shell needs it."""
    text = str(word)
    if sys.platform != "win32":
        return shlex.quote(text)
    if text and all(char.isalnum() or char in "\\/:._-" for char in text):
        return text
    if set(text).isdisjoint('"$`%'):
        return f'"{text}"'  # for both cmd and PowerShell
    return "'" + text.replace("'", "''") + "'"  # only PowerShell can take these as they are


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, naming the known words nearest to `word`; or nothing."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    near = get_close_matches(word.casefold(), by_folded, n=3)
    return f" Did you mean {' or '.join(by_folded[name] for name in near)}?" if near else ""
