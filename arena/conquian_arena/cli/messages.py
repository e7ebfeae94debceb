"""What commands print: results, the API's notes, a run's progress, and next steps."""

import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from click.exceptions import Exit

from conquian_arena.errors import log, quoted

if TYPE_CHECKING:
    from conquian_arena.records.runs import Progress, RunSummary
    from conquian_arena.reports.base import Tabular

INTERRUPTED = 130


# These three import when they are called, so that --help does not wait for rich and NumPy.


def say(text: str) -> None:
    """Print to stdout."""
    from conquian_arena.terminal import console

    console.say(text)


def note(text: str) -> None:
    """Print to stderr."""
    from conquian_arena.terminal import console

    console.note(text)


def show(result: "Tabular", format: str) -> None:
    from conquian_arena.terminal.results import show_result

    show_result(result, format)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def printing_notes() -> Iterator[None]:
    handler, level = _Notes(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def league_flag(folder: Path | str) -> str:
    """What to add to a suggested command so that it finds this league."""
    from conquian_arena.league.lookup import DEFAULT_LEAGUE

    return "" if folder == DEFAULT_LEAGUE else f" --league {quoted(folder)}"


def game_flag(folder: Path) -> str:
    """As `league_flag`, for a command that is given a game's id, which it seeks in recent runs."""
    from conquian_arena.league.recent import runs_folder

    return "" if folder.parent == runs_folder() else league_flag(folder)


@contextmanager
def stoppable_run() -> Iterator[tuple[Callable[["Progress"], None], Event]]:
    """A run's `progress` and `stop`. Once games are being played, Ctrl-C only sets `stop`."""
    from conquian_arena.terminal.progress import show_progress

    stop, display = Event(), None
    with ExitStack() as undo:

        def watch(progress: "Progress") -> None:
            nonlocal display
            if display is None:
                for number in (signal.SIGINT, signal.SIGTERM):
                    before = signal.signal(number, lambda *_: stop.set())
                    undo.callback(signal.signal, number, before)
                display = undo.enter_context(show_progress("Playing"))
            display(progress)

        yield watch, stop


def sum_up(
    run: "RunSummary | None", folder: Path | None, *, own_bots: bool = True, to_go_on: str = ""
) -> None:
    """Say what was played, and exit if the run was stopped."""
    from conquian_arena.records.runs import RunEnding
    from conquian_arena.terminal.run_summary import show_summary

    assert run is not None and folder is not None
    show_summary(run, game_flag(folder), own_bots=own_bots)
    if run.ending is RunEnding.STOPPED:
        to_go_on = to_go_on or f"conquian run{league_flag(folder)}"
        note(f"Stopped. The finished games are kept. To go on: {to_go_on}")
        raise Exit(INTERRUPTED)
