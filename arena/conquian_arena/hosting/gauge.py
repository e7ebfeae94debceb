"""Readings of a bot's process: its CPU time, whether it is asleep, and its size."""

import os
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import NamedTuple


class Size(NamedTuple):
    threads: int = 0
    address_space: int = 0  # bytes
    resident: int = 0


class Gauge(ABC):
    """Once the process has gone, `cpu` keeps its last value and the rest read as nothing."""

    @abstractmethod
    def cpu(self) -> float:
        """Seconds used so far by all its threads."""

    @abstractmethod
    def wants_cpu(self) -> bool:
        """Whether one of its threads is running, or waiting its turn to."""

    @abstractmethod
    def waits_on_us(self) -> bool:
        """Whether another thread of this process, which may hold its mail, wants a CPU."""

    @abstractmethod
    def size(self) -> Size: ...


def gauge(pid: int) -> Gauge:
    with suppress(OSError, AttributeError):
        return _LinuxGauge(pid)
    return _PortableGauge(pid)


class _LinuxGauge(Gauge):
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._clock = ~pid << 3 | 2  # the kernel's id for another process's CPU clock
        self._cpu = time.clock_gettime(self._clock)
        _fields(f"/proc/{pid}/stat")

    def cpu(self) -> float:
        with suppress(OSError):
            self._cpu = time.clock_gettime(self._clock)
        return self._cpu

    def wants_cpu(self) -> bool:
        return _runnable(self._pid)

    def waits_on_us(self) -> bool:
        return _runnable(os.getpid(), but=str(threading.get_native_id()))

    def size(self) -> Size:
        try:
            fields = _fields(f"/proc/{self._pid}/stat")
            return Size(int(fields[17]), int(fields[20]), int(fields[21]) * _PAGE)
        except (OSError, IndexError):
            return Size()


_PAGE = os.sysconf("SC_PAGE_SIZE")


def _fields(path: str) -> list[bytes]:
    """The fields of a `stat` file that follow the name, which a bot can fill with anything."""
    file = os.open(path, os.O_RDONLY)
    try:
        return os.read(file, 2048).rpartition(b")")[2].split(None, 22)
    finally:
        os.close(file)


def _runnable(pid: int, but: str = "") -> bool:
    with suppress(FileNotFoundError, ProcessLookupError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(FileNotFoundError, ProcessLookupError):
                if thread != but and _fields(f"/proc/{pid}/task/{thread}/stat")[:1] == [b"R"]:
                    return True
    return False


class _PortableGauge(Gauge):
    """With no /proc to ask, a bot is taken to be asleep once its CPU time stands still."""

    _STILL = 0.1  # seconds; long enough for a waiting thread to get a turn on a busy machine

    def __init__(self, pid: int) -> None:
        import psutil

        self._gone = psutil.Error
        self._process = psutil.Process(pid)
        self._cpu = 0.0
        self._moved = time.monotonic()

    def cpu(self) -> float:
        with suppress(self._gone):
            cpu = sum(self._process.cpu_times()[:2])
            if cpu > self._cpu:
                self._cpu, self._moved = cpu, time.monotonic()
        return self._cpu

    def wants_cpu(self) -> bool:
        return time.monotonic() - self._moved < self._STILL

    def waits_on_us(self) -> bool:
        return False

    def size(self) -> Size:
        try:
            resident = self._process.memory_info().rss
            return Size(self._process.num_threads(), resident, resident)
        except self._gone:
            return Size()
