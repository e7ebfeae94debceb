"""Progress on stderr: a bar on a terminal, and plain lines in a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

from conquian_arena.records.runs import Progress
from conquian_arena.reports.words import duration, percent
from conquian_arena.terminal.console import err, note, plain

_FIRST_LINE = 2.0  # seconds; the gap between lines then doubles, so a night's log stays short
_LONGEST_GAP = 120.0
_WORTH_A_FORECAST = 15.0  # seconds left

Show = Callable[[Progress], None]


@contextmanager
def show_progress(verb: str, things: str = "games") -> Iterator[Show]:
    foretold = named = False

    def watch(progress: Progress) -> None:
        nonlocal foretold, named
        left = progress.seconds_left
        is_long = progress.done < progress.total and (left is None or left > _WORTH_A_FORECAST)
        if is_long and left and not foretold:
            foretold = True
            about = "at most" if progress.may_stop_early else "about"
            note(f"This should take {about} {duration(round(left))} more.")
        if is_long and progress.slow and not named:
            named = True
            for bot, share, seconds in progress.slow:
                pace = f"{duration(seconds)} a decision"
                note(f"  Slow: {plain(bot.name)}, {pace}, takes {share:.0%} of the time.")
        show(progress)

    with _display(verb, things) as show:
        yield watch


@contextmanager
def _display(verb: str, things: str) -> Iterator[Show]:
    began = monotonic()

    def facts(progress: Progress) -> str:
        done, total, left = progress.done, progress.total, progress.seconds_left
        rate = done / max(monotonic() - began, 1e-3)
        pace = f"{rate:,.0f}" if rate >= 10 else f"{rate:.2f}"
        most = "at most " if progress.may_stop_early else ""
        ending = "" if left is None else f", {most}{duration(max(round(left), 1))} left"
        return f"{done:,} of {most}{total:,} {things}, {pace} a second{ending}"

    due, gap = began, _FIRST_LINE
    if not (sys.stderr.isatty() and err().is_interactive):

        def line(progress: Progress) -> None:
            nonlocal due, gap
            if monotonic() > due + gap:
                due, gap = monotonic(), min(2 * gap, _LONGEST_GAP)
                note("\n".join([f"{verb}: {facts(progress)}", *_test_lines(progress)]))

        yield line
        return

    from rich.console import Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    live = Live(console=err(), transient=True, auto_refresh=False, redirect_stdout=False)
    with ExitStack() as undo:
        undo.callback(live.stop)

        def draw(progress: Progress) -> None:
            nonlocal due
            if monotonic() > due:
                due = monotonic() + 0.1
                row = Table.grid(padding=(0, 1))
                row.add_column(no_wrap=True)
                row.add_column()
                row.add_column(no_wrap=True)
                row.add_row(verb, ProgressBar(progress.total, progress.done), facts(progress))
                live.start()  # no sooner, or it would hide a question
                live.update(Group(row, *map(Text, _test_lines(progress))), refresh=True)

        yield draw


def _test_lines(progress: Progress) -> list[str]:
    test = progress.sprt
    if test is None or test.score is None:
        return []
    bounds = f"it fails at {-test.bound:+.2f} and passes at {test.bound:+.2f}"
    return [
        f"  Score {percent(test.score)}, LLR {test.llr:+.2f}: {bounds}",
        f"  Deals {test.counts_in_words()}",
    ]
