"""The two consoles, and the ways that text from users and bots is kept as text."""

import csv
import json
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console

from conquian_arena.reports.words import plain

__all__ = ["err", "note", "out", "plain", "print_csv", "print_json", "say"]


def out() -> Console:
    """The console for results. It reads no markup: style with `rich.text.Text`."""
    return Console(markup=False, emoji=False, highlight=False)


def err() -> Console:
    """The console for progress and errors."""
    return Console(stderr=True, markup=False, emoji=False, highlight=False)


def say(text: str) -> None:
    """Print a result as it is, unwrapped so that commands in it can be copied."""
    print(plain(text, lines=True))


def note(text: str) -> None:
    """Print progress or advice, which stays out of a pipe."""
    print(plain(text, lines=True), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print CSV that a spreadsheet opens with every name intact and no cell run as a formula."""
    table = [[_cell(value) for value in row] for row in (header, *rows)]
    # Excel reads UTF-8 only after a byte order mark; scripts prefer none, so ASCII gets none.
    if not all(str(cell).isascii() for row in table for cell in row):
        sys.stdout.write("\ufeff")
    csv.writer(sys.stdout, lineterminator="\n").writerows(table)


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = plain(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
