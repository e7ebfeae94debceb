"""The worker processes of a run. In each, one bot thinks at a time."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import IO

from conquian_arena.errors import ArenaError
from conquian_arena.records.blocks import Block, Report, SeatedBot
from conquian_arena.sandbox import Sandbox
from conquian_arena.workers.pool import WorkerPool

GREETING = b"worker\n"  # its first output; Python may print other things as it starts
_STOP_WAIT = 1.0  # seconds for workers to hand in their finished games, once told to stop
# A worker and its bots cost as much to start as a quick match does to play. So a run has only
# two, one for each rotation of a match, until it has lasted this many seconds.
_FIRST_WORKERS, _SHORT_RUN = 2, 1.0


def send(pipe: IO[bytes], value: object) -> None:
    pipe.write(pickle.dumps(value))
    pipe.flush()


class LocalPool(WorkerPool):
    def __init__(self, sandbox: Sandbox, snapshots: Path, jobs: int, pools: int = 1) -> None:
        """`pools` is how many pools of this size share the machine's memory."""
        self._setup = sandbox, snapshots.absolute(), jobs * pools
        self._jobs = jobs
        self._began = monotonic()
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, dict[int, Block]] = {}  # those that have not ended, by index
        self._inbox: SimpleQueue[_Message] = SimpleQueue()

    @property
    def size(self) -> int:
        return self._jobs

    @property
    def has_room(self) -> bool:
        if len(self._busy) >= _FIRST_WORKERS and monotonic() - self._began < _SHORT_RUN:
            return False
        return len(self._busy) < self._jobs

    @property
    def running(self) -> frozenset[SeatedBot]:
        return self._idle[-1].running if self._idle else frozenset()

    def start(self, *blocks: Block) -> None:
        if not self._idle:
            self._idle.append(_Worker(self._inbox))
            self._idle[-1].send(self._setup)
        worker = self._idle.pop()
        self._busy[worker] = dict(enumerate(blocks))
        worker.send(blocks)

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
        with suppress(Empty):
            worker, report = self._inbox.get(timeout=max(timeout, 0))
            yield from self._handle(worker, report)
            for _ in range(self._inbox.qsize()):
                yield from self._handle(*self._inbox.get_nowait())

    def _handle(
        self, worker: "_Worker", report: Report | ArenaError | None
    ) -> Iterator[tuple[Block, Report]]:
        if worker not in self._busy:  # it has died between blocks, or was ended after an error
            self._idle = [idle for idle in self._idle if idle is not worker]
            worker.end(_STOP_WAIT)
            return
        blocks = self._busy[worker]
        if isinstance(report, Report):
            block = blocks.pop(report.block) if report.ended else blocks[report.block]
            if not blocks:
                del self._busy[worker]
                worker.running = report.running
                self._idle.append(worker)
            yield block, report
            return
        del self._busy[worker]
        worker.end(_STOP_WAIT)
        if report is not None:
            raise report
        for block in blocks.values():
            yield block, Report([], self._setup[0].name, ended=True, lost=True)


class _Worker:
    """Pipes are all that every system can hand to a child, and only a thread can wait on one."""

    def __init__(self, inbox: "SimpleQueue[_Message]") -> None:
        self.running: frozenset[SeatedBot] = frozenset()
        with _deaf_to_ctrl_c() as flags:
            # -P keeps the current folder, which may hold a bot called random.py, off the path.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "conquian_arena.workers.worker"],
                # Or each request's memory is handed back to the system, and faulted in anew.
                env={"MALLOC_TOP_PAD_": str(4 << 20), **os.environ},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                creationflags=flags,
            )
            assert self._process.stdin and self._process.stdout
            self._orders, self._reports = self._process.stdin, self._process.stdout
            Thread(target=self._listen, args=(inbox,), daemon=True).start()

    def send(self, value: object) -> None:
        with suppress(OSError):  # if it has died, `_listen` says so
            send(self._orders, value)

    def hang_up(self) -> None:
        with suppress(OSError):
            self._orders.close()

    def end(self, timeout: float) -> None:
        self.hang_up()
        try:
            self._process.wait(max(timeout, 0))
        except subprocess.TimeoutExpired:
            self._process.kill()  # its bots are tied to it
            self._process.wait()

    def _listen(self, inbox: "SimpleQueue[_Message]") -> None:
        try:
            with self._reports, suppress(EOFError, OSError, pickle.UnpicklingError):
                for line in self._reports:
                    if line.endswith(GREETING):
                        break
                while True:
                    inbox.put((self, pickle.load(self._reports)))
        finally:
            inbox.put((self, None))


_Message = tuple[_Worker, Report | ArenaError | None]  # None once the worker has ended


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[int]:
    """Yield the flags to start a worker with, so that it leaves Ctrl-C to the runner."""
    if sys.platform == "win32":
        yield subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # which it inherits
        try:
            yield 0
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
