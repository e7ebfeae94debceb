"""What a Dask worker does for one run.

Blocks are played in processes of our own, as on one machine. That keeps gRPC out of Dask's
process, and keeps bots alive from one block to the next.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from threading import Event, Lock, Thread
from typing import NamedTuple

from distributed import Worker, get_worker

from conquian_arena.errors import ArenaError
from conquian_arena.hosting.cluster.parcels import DigestOf, Parcel, Shelf
from conquian_arena.hosting.crew import LocalCrew
from conquian_arena.hosting.sandbox import Sandbox, choose
from conquian_arena.records.bots import Program
from conquian_arena.records.work import Block, Report

_LOOK_EVERY = 0.1  # seconds


class Forgotten(Exception):
    """The worker knows nothing of this run: it was restarted at the same address."""


class Terms(NamedTuple):
    """What a worker offers a run. Bots are named by their digests."""

    sandbox: str
    held: set[str]
    refused: dict[str, str]  # with the reason


class Outcome(NamedTuple):
    reports: list[Report]
    failure: str | None = None  # why this worker can play no more


class _Station:
    def __init__(self, sandbox: Sandbox, shelf: Shelf) -> None:
        self.sandbox = sandbox
        self.shelf = shelf
        self.stop = Event()
        self._idle: list[LocalCrew] = []  # at most one for each of the worker's threads
        self._lock = Lock()

    def play(self, block: Block) -> Outcome:
        with self._lock:
            crew = self._idle.pop() if self._idle else LocalCrew(self.sandbox, self.shelf.folder, 1)
        reports: list[Report] = []
        try:
            crew.start(block)
            while not (self.stop.is_set() or (reports and reports[-1].ended)):
                reports += [report for _, report in crew.reports(_LOOK_EVERY)]
        except (ArenaError, OSError) as error:
            crew.close()
            return Outcome(reports, str(error))
        with self._lock:
            if not self.stop.is_set():
                self._idle.append(crew)
                return Outcome(reports)
        return Outcome(reports + [report for _, report in crew.close()])

    def close(self) -> None:
        with self._lock:
            self.stop.set()
            idle, self._idle = self._idle, []
        for crew in idle:
            crew.close()


_stations: dict[str, _Station] = {}  # by lease


def sandbox_for(wanted: str, own: str) -> str:
    """Settle the runner's --sandbox with the worker's CONQUIAN_SANDBOX. None takes both."""
    if wanted == own:
        return own
    if own in ("auto", "none"):
        return "auto" if wanted == "none" else wanted
    if wanted in ("auto", "none"):
        return own
    raise ArenaError(f"Its CONQUIAN_SANDBOX is {own}, and the runner asks for {wanted}.")


def enlist(lease: str, wanted: str, programs: Sequence[Program], digest_of: DigestOf) -> Terms:
    """Open a station, or raise ArenaError. Run it as the Dask task whose key is `lease`."""
    worker = get_worker()
    shelf = Shelf(Path(worker.local_directory, "conquian-snapshots"), digest_of)
    name = sandbox_for(wanted, os.environ.get("CONQUIAN_SANDBOX", "").lower() or "auto")
    try:
        sandbox = choose(name, private=[shelf.folder])
    except ArenaError as error:
        raise ArenaError(
            f"{error}\nOn a cluster, --sandbox none also needs CONQUIAN_SANDBOX=none in the "
            "worker's environment."
        ) from None
    shelf.folder.mkdir(mode=0o700, exist_ok=True)
    refused = {}
    for program in programs:
        try:
            sandbox.admit(program)
        except ArenaError as error:
            refused[program.digest] = str(error)
    held = {program.digest for program in programs if shelf.holds(program)}
    _stations[lease] = _Station(sandbox, shelf)
    Thread(target=_outlast, args=(worker, lease), daemon=True).start()
    return Terms(sandbox.name, held, refused)


def receive(lease: str, program: Program, parcel: Parcel) -> None:
    _station(lease).shelf.unpack(program, parcel)


def play(lease: str, block: Block) -> Outcome:
    station = _station(lease)
    if not all((station.shelf.folder / seat.program.digest).is_dir() for seat in block.seats):
        raise Forgotten
    return station.play(block)


def dismiss(lease: str) -> None:
    """End the run's bots. Blocks that are being played return their finished games."""
    if station := _stations.pop(lease, None):
        station.close()


def _station(lease: str) -> _Station:
    try:
        return _stations[lease]
    except KeyError:
        raise Forgotten from None


def _outlast(worker: Worker, lease: str) -> None:
    """Dask forgets a task once its client has gone, so a runner that dies needs no last word."""
    station = _stations.get(lease)
    while station and lease in worker.state.tasks and not station.stop.wait(_LOOK_EVERY):
        pass
    dismiss(lease)
