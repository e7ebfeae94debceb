"""Progress on stderr: a bar on a terminal, and plain lines in a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from conquian_arena.terminal.console import err, note, plain

if TYPE_CHECKING:
    from conquian_arena.league.forecast import Progress

_FIRST_LINE = 2.0  # seconds; the gap between lines then doubles, so a night's log stays short
_LONGEST_GAP = 120.0
_WORTH_A_FORECAST = 15.0  # seconds left

Show = Callable[[int, int, float | None], None]  # games done, games in all, seconds left


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "under 1 ms"
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


@contextmanager
def counting(verb: str, total: int) -> Iterator[Callable[[int], None]]:
    """Progress through `total` games that each take about as long."""
    began = monotonic()
    with _display(verb) as show:
        yield lambda done: show(done, total, (monotonic() - began) * (total / max(done, 1) - 1))


@contextmanager
def run_progress() -> Iterator[Callable[["Progress"], None]]:
    foretold = False

    def watch(progress: "Progress") -> None:
        nonlocal foretold
        left = progress.seconds_left
        if not foretold and left and left > _WORTH_A_FORECAST:
            foretold = True
            note(f"This should take about {duration(left)} more.")
            for entrant, share, seconds in progress.slow:
                name = plain(entrant.name)
                note(f"  Slow: {name}, {duration(seconds)} a decision, is {share:.0%} of that.")
        show(progress.done, progress.total, left)

    with _display("Playing") as show:
        yield watch


@contextmanager
def _display(verb: str) -> Iterator[Show]:
    began = monotonic()

    def facts(done: int, total: int, left: float | None) -> str:
        rate = done / max(monotonic() - began, 1e-3)
        pace = f"{rate:,.0f}" if rate >= 10 else f"{rate:.2f}"
        ending = "" if left is None else f", {duration(max(left, 1))} left"
        return f"{done:,} of {total:,} games, {pace} a second{ending}"

    due, gap = began, _FIRST_LINE
    if not (sys.stderr.isatty() and err().is_interactive):

        def line(done: int, total: int, left: float | None) -> None:
            nonlocal due, gap
            if monotonic() > due + gap:
                due, gap = monotonic(), min(2 * gap, _LONGEST_GAP)
                note(f"{verb}: {facts(done, total, left)}")

        yield line
        return

    from rich.progress import BarColumn, Progress, TextColumn

    columns = TextColumn(verb), BarColumn(None), TextColumn("{task.description}")
    with Progress(
        *columns, console=err(), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task("")

        def draw(done: int, total: int, left: float | None) -> None:
            nonlocal due
            if monotonic() > due:
                due = monotonic() + 0.1
                text = facts(done, total, left)
                bar.update(task, completed=done, total=total, description=text, refresh=True)

        yield draw
