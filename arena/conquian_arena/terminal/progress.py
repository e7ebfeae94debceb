"""Progress on stderr: a bar on a terminal, and plain lines in a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from conquian_arena.records.runs import Progress
from conquian_arena.reports.words import duration
from conquian_arena.terminal.console import err, note, plain

_FIRST_LINE = 2.0  # seconds; the gap between lines then doubles, so a night's log stays short
_LONGEST_GAP = 120.0
_WORTH_A_FORECAST = 15.0  # seconds left

Show = Callable[[Progress], None]


@contextmanager
def show_progress(verb: str, things: str = "games") -> Iterator[Show]:
    foretold = False

    def watch(progress: Progress) -> None:
        nonlocal foretold
        left = progress.seconds_left
        if not foretold and progress.done < progress.total and left and left > _WORTH_A_FORECAST:
            foretold = True
            note(f"This should take about {duration(round(left))} more.")
            for bot, share, seconds in progress.slow:
                name = plain(bot.name)
                note(f"  Slow: {name}, {duration(seconds)} a decision, is {share:.0%} of that.")
        show(progress)

    with _display(verb, things) as show:
        yield watch


@contextmanager
def _display(verb: str, things: str) -> Iterator[Show]:
    began = monotonic()

    def facts(progress: Progress) -> str:
        done, total, left, may_stop_early, _ = progress
        rate = done / max(monotonic() - began, 1e-3)
        pace = f"{rate:,.0f}" if rate >= 10 else f"{rate:.2f}"
        ending = "" if left is None else f", {duration(max(round(left), 1))} left"
        most = "at most " if may_stop_early else ""
        return f"{done:,} of {most}{total:,} {things}, {pace} a second{ending}"

    due, gap = began, _FIRST_LINE
    if not (sys.stderr.isatty() and err().is_interactive):

        def line(progress: Progress) -> None:
            nonlocal due, gap
            if monotonic() > due + gap:
                due, gap = monotonic(), min(2 * gap, _LONGEST_GAP)
                note(f"{verb}: {facts(progress)}")

        yield line
        return

    from rich.progress import BarColumn, TextColumn
    from rich.progress import Progress as Bar

    columns = TextColumn(verb), BarColumn(None), TextColumn("{task.description}")
    with Bar(
        *columns, console=err(), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task("")

        def draw(progress: Progress) -> None:
            nonlocal due
            if monotonic() > due:
                due = monotonic() + 0.1
                bar.update(task, completed=progress.done, total=progress.total)
                bar.update(task, description=facts(progress), refresh=True)

        yield draw
