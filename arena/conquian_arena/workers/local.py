"""The worker processes of a run. In each, one bot thinks at a time."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from time import monotonic

from conquian_arena.errors import ArenaError
from conquian_arena.records.blocks import Block, Report, SeatedBot
from conquian_arena.sandbox import Sandbox
from conquian_arena.workers.pool import WorkerPool

_STOP_WAIT = 1.0  # seconds for workers to hand in their finished games, once told to stop


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool(WorkerPool):
    def __init__(self, sandbox: Sandbox, snapshots: Path, jobs: int, pools: int = 1) -> None:
        """`pools` is how many pools of this size share the machine's memory."""
        self._setup = sandbox, snapshots.absolute(), jobs * pools
        self._jobs = jobs
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, Block] = {}

    @property
    def size(self) -> int:
        return self._jobs

    @property
    def has_room(self) -> bool:
        return len(self._busy) < self._jobs

    @property
    def running(self) -> frozenset[SeatedBot]:
        return self._idle[-1].running if self._idle else frozenset()

    def start(self, block: Block) -> None:
        if not self._idle:
            self._idle.append(_Worker())
            self._idle[-1].send(self._setup)
        worker = self._idle.pop()
        self._busy[worker] = block
        worker.send(block)

    def reports(self, timeout: float) -> list[tuple[Block, Report]]:
        return list(self._receive(timeout))

    def close(self) -> list[tuple[Block, Report]]:
        workers = [*self._idle, *self._busy]
        for worker in workers:
            worker.hang_up()
        deadline = monotonic() + _STOP_WAIT
        last: list[tuple[Block, Report]] = []
        while self._busy and monotonic() < deadline:
            with suppress(ArenaError):
                last.extend(self._receive(deadline - monotonic()))
        for worker in workers:
            worker.end(deadline - monotonic())
        self._idle, self._busy = [], {}
        return last

    def _receive(self, timeout: float) -> Iterator[tuple[Block, Report]]:
        ready = wait([worker.connection for worker in self._busy], timeout)
        for worker in [worker for worker in self._busy if worker.connection in ready]:
            block = self._busy[worker]
            try:
                report = worker.connection.recv()
            except (EOFError, OSError):
                report = Report([], self._setup[0].name, ended=True, lost=True)
            if isinstance(report, ArenaError) or report.lost:
                del self._busy[worker]
                worker.end(_STOP_WAIT)
                if isinstance(report, ArenaError):
                    raise report
            elif report.ended:
                del self._busy[worker]
                worker.running = report.running
                self._idle.append(worker)
            yield block, report


class _Worker:
    def __init__(self) -> None:
        self.running: frozenset[SeatedBot] = frozenset()
        self._socket, far_end = socket.socketpair()
        # A worker inherits the blocked signal, and so leaves Ctrl-C to the runner.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            # -P keeps the current folder, which may hold a bot called random.py, off the path.
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "conquian_arena.workers.worker",
                    str(far_end.fileno()),
                ],
                # Or each request's memory is handed back to the system, and faulted in anew.
                env={"MALLOC_TOP_PAD_": str(4 << 20), **os.environ},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
            )
        finally:
            far_end.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        self.connection = Connection(os.dup(self._socket.fileno()))

    def send(self, value: object) -> None:
        with suppress(ConnectionError):  # if it has died, the next read says so
            self.connection.send(value)

    def hang_up(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def end(self, timeout: float) -> None:
        self.connection.close()
        self._socket.close()
        try:
            self._process.wait(max(timeout, 0))
        except subprocess.TimeoutExpired:
            self._process.kill()  # its bots are tied to it
            self._process.wait()
