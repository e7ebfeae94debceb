"""The arena's limits, imitated for a bot that runs in this process.

They contain nothing. They turn a hang, an exit or a glut of memory into an exception, whose
traceback shows the line.
"""

import os
import resource
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import NamedTuple, NoReturn

import psutil

_TICK = 0.02  # seconds
_HEADROOM = 64 << 20  # bytes, should this process already be larger than the limit


class OutOfTime(BaseException):
    """Not an Exception, so that a bot's `except Exception` lets it through."""


class Exited(BaseException):
    """The bot called `os._exit`."""


class _Reading(NamedTuple):
    cpu: float
    wall: float
    sleeps: int


def _read() -> _Reading:
    sleeps = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
    return _Reading(time.process_time(), time.monotonic(), sleeps)


def resident() -> int:
    """The bytes that this process has in memory."""
    return psutil.Process().memory_info().rss


class Watchdog:
    def __init__(self, memory: int) -> None:
        self._memory = memory
        self._debugging = False  # once a debugger has held the bot, its time means nothing
        self._time_limit: Callable[[int], float] = lambda _: 0.0
        self._spent = 0.0
        self._last = _read()
        sys.addaudithook(self._notice_debugger)

    @contextmanager
    def watching(self, time_limit: Callable[[int], float]) -> Iterator[None]:
        """Hold the code inside to the memory limit, and to `time_limit(resident())` seconds."""
        memory, real_exit = resource.getrlimit(resource.RLIMIT_DATA), os._exit
        if sys.platform == "linux" and memory[0] == resource.RLIM_INFINITY:
            limit = max(self._memory, psutil.Process().memory_info().data + _HEADROOM)
            resource.setrlimit(resource.RLIMIT_DATA, (limit, memory[1]))
        os._exit = _exit
        handler = signal.signal(signal.SIGALRM, self._tick)
        self._time_limit, self._spent, self._last = time_limit, 0.0, _read()
        if not (self._debugging or "pydevd" in sys.modules):  # the debugger of most editors
            signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler)
            resource.setrlimit(resource.RLIMIT_DATA, memory)
            os._exit = real_exit

    def _notice_debugger(self, event: str, arguments: tuple[object, ...]) -> None:
        if event in ("builtins.breakpoint", "pdb.Pdb", "builtins.input"):
            self._debugging = True
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _tick(self, number: int, frame: FrameType | None) -> None:
        # As in the arena, time asleep is charged, and time spent waiting for a CPU is not.
        last, now = self._last, _read()
        self._last = now
        self._spent += now.wall - last.wall if now.sleeps > last.sleeps else now.cpu - last.cpu
        limit = self._time_limit(resident())
        # Raising in this file could leave the timer running.
        if self._spent > limit and frame is not None and frame.f_code.co_filename != __file__:
            self._spent = limit - 10 * _TICK  # for the bot's `finally` blocks
            raise OutOfTime


def _exit(status: int) -> NoReturn:
    raise Exited(status)
