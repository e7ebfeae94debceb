"""Errors and notes for the user. The commands print them as messages, never as tracebacks."""

import logging
from collections.abc import Iterable

log = logging.getLogger("conquian_arena")  # notes go here at INFO, so the API prints nothing


class ArenaError(Exception):
    """Something could not be done. The text says what, why, and what to do next."""


class UsageError(ArenaError):
    """An argument is wrong."""


class Refusal(ArenaError):
    """What was handed in cannot be accepted. Only this error is ever held against its sender."""


class MachineFault(ArenaError):
    """This machine, its disk, or a limit that was set on it has failed. No bot is to blame."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, naming the known words nearest to `word`; or nothing."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    near = get_close_matches(word.casefold(), by_folded, n=3)
    return f" Did you mean {' or '.join(by_folded[name] for name in near)}?" if near else ""
