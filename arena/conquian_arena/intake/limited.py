"""Unpacks and parses a stranger's file in a process of its own, under limits. It needs POSIX."""

import os
import resource
import signal
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from threading import Thread

import psutil

from conquian_arena.errors import Refusal
from conquian_arena.intake.submission import Submission

_CPU_SECONDS = 60
_MEMORY = 1 << 30  # bytes


class _OutOfTime(BaseException):
    """No parser's own handler can swallow it."""


def under_limits(take: Callable[[], Submission]) -> Submission:
    """It forks, so call it before any thread is started. Raises Refusal."""
    with ProcessPoolExecutor(1, get_context("fork"), _end_with_parent) as pool:
        try:
            return pool.submit(_limited, take).result()
        except (MemoryError, _OutOfTime):
            raise Refusal(
                "unpacking it takes too much time or memory. Leave out what the bot does not "
                "need, and send it as a plain zip."
            ) from None


def _end_with_parent() -> None:
    """A pool's worker would otherwise wait for ever once its parent has been killed."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def _limited(take: Callable[[], Submission]) -> Submission:
    def out_of_time(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGXCPU, out_of_time)
    memory = psutil.Process().memory_info().vms + _MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS, 2 * _CPU_SECONDS))
    return take()
