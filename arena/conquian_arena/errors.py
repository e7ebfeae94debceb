"""Errors that reach the user as a message, never as a traceback."""

from collections.abc import Iterable


class ArenaError(Exception):
    """A command failed. The text says what, why, and what to do next."""


class UsageError(ArenaError):
    """The command line itself is wrong."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, naming the known words nearest to `word`; or nothing."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    near = get_close_matches(word.casefold(), by_folded, n=3)
    return f" Did you mean {' or '.join(by_folded[name] for name in near)}?" if near else ""
