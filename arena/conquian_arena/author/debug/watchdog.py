"""The arena's limits, imitated for a bot that runs in this process.

They contain nothing. They turn a hang, an exit or a glut of memory into an exception, whose
traceback shows the line.
"""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import NamedTuple, NoReturn

import psutil

if sys.platform != "win32":
    import resource

_TICK = 0.02  # seconds
_HEADROOM = 64 << 20  # bytes, should this process already be larger than the limit
_PLUMBING = (__file__, contextlib.__file__)


class OutOfTime(BaseException):
    """Not an Exception, so that a bot's `except Exception` lets it through."""


class Exited(BaseException):
    """The bot called `os._exit`."""


class _Reading(NamedTuple):
    cpu: float
    wall: float
    sleeps: int


_Handler = Callable[[int, FrameType | None], None]

if sys.platform == "win32":

    def _sleeps() -> int:
        return time.monotonic_ns()  # Windows keeps no count, so all time is charged

    @contextmanager
    def _ticking(handler: _Handler) -> Iterator[None]:
        """Windows has no timer signal, and only SIGINT wakes a sleep, so a thread raises that."""
        due, ended = threading.Event(), threading.Event()

        def tick() -> None:
            while not ended.wait(_TICK):
                due.set()
                signal.raise_signal(signal.SIGINT)

        def interrupted(number: int, frame: FrameType | None) -> None:
            if not due.is_set():
                raise KeyboardInterrupt
            due.clear()
            if not ended.is_set():
                handler(number, frame)

        before, ticker = signal.signal(signal.SIGINT, interrupted), threading.Thread(target=tick)
        ticker.start()
        try:
            yield
        finally:
            ended.set()
            ticker.join()
            signal.signal(signal.SIGINT, before)

else:

    def _sleeps() -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw

    @contextmanager
    def _ticking(handler: _Handler) -> Iterator[None]:
        before = signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, before)


def _read() -> _Reading:
    return _Reading(time.process_time(), time.monotonic(), _sleeps())


def resident() -> int:
    """The bytes that this process has in memory."""
    return psutil.Process().memory_info().rss


class Watchdog:
    def __init__(self, memory: int) -> None:
        self._memory = memory
        self._debugging = False  # once a debugger has held the bot, its time means nothing
        self._time_limit: Callable[[int], float] = lambda _: 0.0
        self._timer = ExitStack()
        self._spent = 0.0
        self._last = _read()
        sys.addaudithook(self._notice_debugger)

    @contextmanager
    def watching(self, time_limit: Callable[[int], float]) -> Iterator[None]:
        """Hold the code inside to the memory limit, and to `time_limit(resident())` seconds."""
        with ExitStack() as undo:
            if sys.platform == "linux":
                memory = resource.getrlimit(resource.RLIMIT_DATA)
                if memory[0] == resource.RLIM_INFINITY:
                    limit = max(self._memory, psutil.Process().memory_info().data + _HEADROOM)
                    resource.setrlimit(resource.RLIMIT_DATA, (limit, memory[1]))
                    undo.callback(resource.setrlimit, resource.RLIMIT_DATA, memory)
            undo.callback(setattr, os, "_exit", os._exit)
            os._exit = _exit
            self._time_limit, self._spent, self._last = time_limit, 0.0, _read()
            if not (self._debugging or "pydevd" in sys.modules):  # the debugger of most editors
                self._timer.enter_context(_ticking(self._tick))
                undo.push(self._timer)
            yield

    def _notice_debugger(self, event: str, arguments: tuple[object, ...]) -> None:
        if event in ("builtins.breakpoint", "pdb.Pdb", "builtins.input"):
            self._debugging = True
            if threading.current_thread() is threading.main_thread():  # only it may set a handler
                self._timer.close()

    def _tick(self, number: int, frame: FrameType | None) -> None:
        # As in the arena, time asleep is charged, and time spent waiting for a CPU is not.
        last, now = self._last, _read()
        self._last = now
        self._spent += now.wall - last.wall if now.sleeps > last.sleeps else now.cpu - last.cpu
        # Raising in our own code could leave the timer running.
        if self._debugging or frame is None or frame.f_code.co_filename in _PLUMBING:
            return
        held = resident()
        if held > self._memory + _HEADROOM:  # only Linux can refuse the allocation itself
            raise MemoryError
        limit = self._time_limit(held)
        if self._spent > limit:
            self._spent = limit - 10 * _TICK  # for the bot's `finally` blocks
            raise OutOfTime


def _exit(status: int) -> NoReturn:
    raise Exited(status)
