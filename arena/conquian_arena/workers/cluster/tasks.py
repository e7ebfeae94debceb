"""What runs on a Dask worker. Dask may run a task twice, so each is safe to repeat.

A block is played by a `LocalPool`, as on one machine. That keeps gRPC out of Dask's process, and
its process cache replaces any bot that has already seen the block's deals.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event, Lock, Thread
from typing import NamedTuple
from weakref import WeakValueDictionary

from distributed import Worker, get_worker

from conquian_arena.errors import ArenaError
from conquian_arena.intake import snapshots
from conquian_arena.intake.contents import File
from conquian_arena.records.blocks import Block, Report
from conquian_arena.records.bots import Program
from conquian_arena.sandbox import Sandbox, choose
from conquian_arena.workers.local import LocalPool

_POLL = 0.1  # seconds


class Setup(NamedTuple):
    sandbox: str
    missing: set[Program]  # the snapshots that the worker needs
    refused: dict[Program, str]  # why it will not play a bot


class Played(NamedTuple):
    reports: list[Report]  # none if the worker is not set up, as after a restart
    failure: str | None = None  # why the worker can play no more


class _Session:
    """One runner's processes on one worker."""

    def __init__(self, sandbox: Sandbox, threads: int) -> None:
        self.stop = Event()
        self._new_pool = partial(LocalPool, sandbox, _folder(), jobs=1, pools=threads)
        self._idle: list[LocalPool] = []  # at most one for each of the worker's threads
        self._lock = Lock()

    def play(self, block: Block) -> list[Report]:
        with self._lock:
            pool = self._idle.pop() if self._idle else self._new_pool()
        reports: list[Report] = []
        try:
            pool.start(block)
            while not (self.stop.is_set() or (reports and reports[-1].ended)):
                reports += [report for _, report in pool.reports(_POLL)]
        except BaseException:
            pool.close()
            raise
        with self._lock:
            if not self.stop.is_set():
                self._idle.append(pool)
                return reports
        return reports + [report for _, report in pool.close()]

    def end_with_task(self, worker: Worker, key: object) -> None:
        """Dask forgets a task once its client has gone, so a killed runner leaves no bots."""
        while key in worker.state.tasks and not self.stop.wait(_POLL):
            pass
        with self._lock:
            self.stop.set()
        for pool in self._idle:
            pool.close()
        self._idle.clear()


# By the ids of the worker and the runner. A session's own thread keeps it alive.
_sessions: WeakValueDictionary[tuple[str, str], _Session] = WeakValueDictionary()


def set_up(runner: str, wanted_sandbox: str, programs: Sequence[Program]) -> Setup:
    """Open a session that lasts as long as this task's future, or raise ArenaError."""
    worker = get_worker()
    name = agreed_sandbox(wanted_sandbox, os.environ.get("CONQUIAN_SANDBOX", "").lower() or "auto")
    try:
        sandbox = choose(name, private=[_folder()])
    except ArenaError as error:
        raise ArenaError(
            f"{error}\nOn a cluster, playing with no sandbox also needs CONQUIAN_SANDBOX=none in "
            "the worker's environment."
        ) from None
    _folder().mkdir(mode=0o700, exist_ok=True)
    refused = {}
    for program in programs:
        try:
            sandbox.admit(program)
        except ArenaError as error:
            refused[program] = str(error)
    needed = {each for program in programs if program not in refused for each in program.snapshots}
    session = _sessions[worker.id, runner] = _Session(sandbox, worker.state.nthreads)
    key = worker.get_current_task()
    Thread(target=session.end_with_task, args=(worker, key), daemon=True).start()
    return Setup(sandbox.name, {each for each in needed if not _has_snapshot(each)}, refused)


def agreed_sandbox(runners: str, workers: str) -> str:
    """Combine the runner's --sandbox with the worker's CONQUIAN_SANDBOX. "none" needs both."""
    if runners == workers:
        return workers
    if workers in ("auto", "none"):
        return "auto" if runners == "none" else runners
    if runners in ("auto", "none"):
        return workers
    raise ArenaError(f"Its CONQUIAN_SANDBOX is {workers}, and the runner asks for {runners}.")


def store_snapshot(name: str, program: Program, contents: dict[str, bytes]) -> None:
    files = {path: File(len(data), [data].__iter__) for path, data in contents.items()}
    try:
        stored = snapshots.store(files, _folder(), program.entry, program.command)
    except ArenaError as error:
        raise ArenaError(f"{name}: {error}") from None
    if stored != program:
        raise ArenaError(f"The snapshot of {name} does not match its hash. Submit the bot again.")


def play(runner: str, block: Block) -> Played:
    session = _sessions.get((get_worker().id, runner))
    needed = [each for bot in block.bots for each in bot.program.snapshots]
    has_bots = all((_folder() / each.digest).is_dir() for each in needed)
    if not session or session.stop.is_set() or not has_bots:
        return Played([])
    try:
        return Played(session.play(block))
    except (ArenaError, OSError) as error:
        return Played([], str(error))


def stop(runner: str, dask_worker: Worker) -> None:
    """End the runner's bots. The blocks in play return their finished games."""
    if session := _sessions.get((dask_worker.id, runner)):
        session.stop.set()


def _folder() -> Path:
    return Path(get_worker().local_directory, "conquian-snapshots")


def _has_snapshot(program: Program) -> bool:
    with suppress(ArenaError):
        return snapshots.digest_of(_folder() / program.digest, program) == program.digest
    return False
