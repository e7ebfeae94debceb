"""Readings of a bot's process: its CPU time, whether it is asleep, and its size."""

import ctypes
import os
import sys
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import cached_property

import psutil

from conquian_arena.sandbox import Child
from conquian_arena.sandbox.scratch import Scratch
from conquian_arena.sandbox.usage import Meter
from conquian_arena.sandbox.usage import Size as Size

# Asked for another process's CPU time, Wine 8 gives the caller's own. That of threads is right.
_UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


class ProcessMonitor(ABC):
    """Once the process has gone, `cpu` keeps its last value, and its size reads as zero."""

    @abstractmethod
    def cpu(self) -> float:
        """Seconds used so far by all its threads."""

    @abstractmethod
    def wants_cpu(self) -> bool:
        """Whether one of its threads is running, or is waiting for a CPU."""

    @abstractmethod
    def referee_is_busy(self) -> bool:
        """Whether another thread of the referee, which may be delivering a message, wants a CPU."""

    def begin_turn(self) -> None:  # noqa: B027
        """The process is about to be woken."""

    def waited(self) -> tuple[float, float]:
        """Seconds spent waiting for a CPU since the last call: by it, and by the referee's others.

        Both are sums over threads, and zero where the kernel keeps no account.
        """
        return 0.0, 0.0

    @abstractmethod
    def size(self, *, fresh: bool = False) -> Size:
        """Unless `fresh`, the readings of its files and shared memory may be a little old."""


def monitor(child: Child) -> ProcessMonitor:
    if child.scratch is not None:  # it is in a sandbox
        with suppress(OSError):
            return _LinuxMonitor(child.pid, child.scratch)
    return _PortableMonitor(child.pid)


class _LinuxMonitor(ProcessMonitor):
    def __init__(self, pid: int, scratch: Scratch) -> None:
        self._pid = pid
        self._waits = _Waits(pid), _Waits(os.getpid(), excluding=str(threading.get_native_id()))
        self._meter = Meter(pid, scratch)
        self._clock = ~pid << 3 | 2  # the kernel's id for another process's CPU clock
        self._cpu = time.clock_gettime(self._clock)
        _fields(f"/proc/{pid}/stat")

    def cpu(self) -> float:
        with suppress(OSError):
            self._cpu = time.clock_gettime(self._clock)
        return self._cpu

    def wants_cpu(self) -> bool:
        return _runnable(self._pid)

    def referee_is_busy(self) -> bool:
        return _runnable(os.getpid(), excluding=str(threading.get_native_id()))

    def waited(self) -> tuple[float, float]:
        return self._waits[0].since_last(), self._waits[1].since_last()

    def size(self, *, fresh: bool = False) -> Size:
        return self._meter.size(fresh=fresh)


class _Waits:
    """The kernel's account of how long the threads of a process have waited for a CPU."""

    def __init__(self, pid: int, excluding: str = "") -> None:
        self._tasks = f"/proc/{pid}/task"
        self._excluding = excluding
        self._nanoseconds: dict[str, int] = {}  # by thread

    def since_last(self) -> float:
        before, now = self._nanoseconds, {}
        with suppress(OSError):
            for thread in set(os.listdir(self._tasks)) - {self._excluding}:
                with suppress(OSError, IndexError):
                    now[thread] = int(_fields(f"{self._tasks}/{thread}/schedstat")[1])
        self._nanoseconds = now
        return sum(max(0, total - before.get(thread, 0)) for thread, total in now.items()) / 1e9


def _fields(path: str) -> list[bytes]:
    """The fields of a `stat` file after the process's name. A bot can set that name to anything."""
    file = os.open(path, os.O_RDONLY)
    try:
        return os.read(file, 2048).rpartition(b")")[2].split(None, 22)
    finally:
        os.close(file)


def _runnable(pid: int, excluding: str = "") -> bool:
    with suppress(FileNotFoundError, ProcessLookupError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(FileNotFoundError, ProcessLookupError):
                if thread != excluding and _fields(f"/proc/{pid}/task/{thread}/stat")[:1] == [b"R"]:
                    return True
    return False


class _PortableMonitor(ProcessMonitor):
    """Knows only what psutil does on every system, which is not whether a thread is waiting.

    So a bot counts as asleep while it gets next to no CPU time.
    """

    _WINDOW = 0.1  # seconds; long enough for a waiting thread to get a turn on a busy machine
    # Seconds in a window. A loop of short sleeps does less. So does any bot under Rosetta, where
    # psutil can report a 42nd of the CPU time, and the wall clock then rightly stands in.
    _LEAST_WORK = 0.004
    _CROWDED = 95  # per cent of all the CPUs

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._cpu = 0.0
        self._threads, self._threads_due = 0, 0.0
        self._crowded = False
        self.begin_turn()

    @cached_property
    def _process(self) -> psutil.Process:
        return psutil.Process(self._pid)

    def begin_turn(self) -> None:
        self._awake, self._window_began, self._cpu_then = True, time.monotonic(), self._cpu

    def cpu(self) -> float:
        with suppress(psutil.Error):
            if _UNDER_WINE:
                cpu = sum(each.user_time + each.system_time for each in self._process.threads())
            else:
                cpu = sum(self._process.cpu_times()[:2])
            self._cpu = max(self._cpu, cpu)
        return self._cpu

    def wants_cpu(self) -> bool:
        if self._cpu - self._cpu_then >= self._LEAST_WORK:
            self.begin_turn()
        elif time.monotonic() - self._window_began > self._WINDOW:
            self.begin_turn()
            self._awake, self._crowded = False, psutil.cpu_percent() > self._CROWDED
        return self._awake

    def referee_is_busy(self) -> bool:
        """On a machine with no CPU to spare, either side may be waiting for one."""
        return self._crowded

    def size(self, *, fresh: bool = False) -> Size:
        try:
            resident = self._process.memory_info().rss
            # To count one process's threads, Windows lists those of every process.
            if fresh or not psutil.WINDOWS or time.monotonic() > self._threads_due:
                self._threads = self._process.num_threads()
                self._threads_due = time.monotonic() + self._WINDOW
        except psutil.Error:
            return Size()
        return Size(self._threads, resident, resident)
