"""Spreads batches of plain computation over the cores.

`multiprocessing` will not do: it forks, which gRPC forbids, or else runs the caller's script again.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle
from time import monotonic
from typing import Any, TypeVar

from conquian_arena.errors import ArenaError, MachineFault

Batch = TypeVar("Batch")
Answer = TypeVar("Answer")

_GREETING = b"batches\n"  # a worker's first output; Python may print other things as it starts
_ALONE = 0.3  # seconds; a shorter job would not repay the processes' starts


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_cores(
    function: Callable[[Batch], Answer], batches: Iterator[Batch], jobs: int | None
) -> Iterator[Answer]:
    """As `map`, in up to `jobs` processes. Each must import the module of `function`."""
    jobs, began = jobs or cores(), monotonic()
    while (jobs == 1 or monotonic() - began < _ALONE) and (batch := next(batches, None)):
        yield function(batch)
    workers: list[_BatchWorker] = []
    busy: deque[_BatchWorker] = deque()
    try:
        for batch, turn in zip(batches, cycle(range(jobs))):
            if turn == len(workers):
                workers.append(_BatchWorker())
            if len(busy) == jobs:
                yield busy.popleft().receive()
            workers[turn].send((function, batch))
            busy.append(workers[turn])
        while busy:
            yield busy.popleft().receive()
    finally:
        for worker in workers:
            worker.end()


class _BatchWorker:
    def __init__(self) -> None:
        # -P keeps the current folder, which may hold a bot called random.py, off the path.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "conquian_arena.workers.batches"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # the processes fill the cores
        )
        self._has_greeted = False

    def send(self, job: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # if it has died, `receive` says so
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()

    def receive(self) -> Any:
        assert self._process.stdout
        if not self._has_greeted:
            self._has_greeted = any(line.endswith(_GREETING) for line in self._process.stdout)
        try:
            answer = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise MachineFault("A worker process died. Is the machine short of memory?") from None
        if isinstance(answer, ArenaError):
            raise answer
        return answer

    def end(self) -> None:
        with suppress(OSError), self._process:  # this closes its pipes, and waits
            self._process.kill()


def _serve() -> None:
    """Answer jobs until this process is ended, or its input is."""
    sys.stdout.buffer.write(_GREETING)
    while True:
        function, batch = pickle.load(sys.stdin.buffer)
        try:
            answer = function(batch)
        except ArenaError as error:
            answer = error
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
