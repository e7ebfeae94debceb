"""What `run`, `tournament` and `match` share: a run with its progress, Ctrl-C and summary."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import typer

from conquian_arena.cli.options import league_flag
from conquian_arena.errors import ArenaError, UsageError
from conquian_arena.hosting.crew import Crew, LocalCrew, cores
from conquian_arena.hosting.sandbox import Sandbox, choose
from conquian_arena.league import recent
from conquian_arena.league.folder import League, erase
from conquian_arena.league.run import Run
from conquian_arena.league.settings import Settings
from conquian_arena.league.submitting import Desk
from conquian_arena.terminal.console import note
from conquian_arena.terminal.progress import run_progress
from conquian_arena.terminal.run_summary import show_summary

INTERRUPTED = 130


def local_crew(league: League, run: Run, sandbox: Sandbox, jobs: int | None) -> Crew:
    for entrant in run.bots:
        try:
            sandbox.admit(entrant.program)
        except ArenaError as error:
            raise ArenaError(f"{entrant.name} cannot play here. {error}") from None
    return LocalCrew(sandbox, league.snapshots, jobs or cores())


def play(league: League, run: Run, crew: Crew) -> None:
    """Play the run out and sum it up. After Ctrl-C, exit once the finished games are stored."""
    stop = Event()
    before = {n: signal.signal(n, lambda *_: stop.set()) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        with run_progress() as watch:
            run.play(crew, watch, stop)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    flag = league_flag(league.folder)
    show_summary(run.summary, "" if league.folder.parent == recent.runs_folder() else flag)
    if stop.is_set():
        note(f"Stopped. The finished games are kept. To go on: conquian run{flag}")
        raise typer.Exit(INTERRUPTED)


@contextmanager
def one_off_league(
    bots: Sequence[str], settings: Settings, seed: str | None, out: Path | None, sandbox_name: str
) -> Iterator[tuple[League, Sandbox, list[int]]]:
    """A new league that holds `bots`, with their ids. If one is refused, nothing is left."""
    rules = settings.rules
    if len(bots) < rules.players:
        raise UsageError(
            f"A game of {rules} needs at least {rules.players} bots, and you named {len(bots)}. "
            "Add an example, such as random, greedy or counter."
        )
    sandbox = choose(sandbox_name, private=[out or recent.runs_folder()])
    existed = out is not None and out.exists()
    with League.create(out or recent.new_run_folder(), settings, seed) as league:
        try:
            desk = Desk(league, sandbox, one_off=True)
            entries = [desk.submit(bot) for bot in bots]
            if refused := [entry for entry in entries if entry.status == "refused"]:
                raise ArenaError("\n".join(f"{e.path}: {e.notes[0]}" for e in refused))
        except BaseException:
            erase(league.folder, keep_folder=existed)
            raise
        for entry in entries:
            for remark in entry.notes:
                note(f"{entry.name}: {remark}")
        with league.running():
            recent.prune()
            yield league, sandbox, [league.current(entry.name).id for entry in entries]
