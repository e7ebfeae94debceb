"""Lets `multiprocessing`'s locks, queues and `ThreadPool` work where there is no /dev/shm.

They are built on named semaphores, which are files there, and Landlock cannot give a bot a private
one. A bot is a single process, so a semaphore between its threads does the same job.
"""

import os
import sys
import threading
from importlib import import_module

_RECURSIVE_LOCK = 0  # a `kind`


def replace_if_refused() -> None:
    if sys.platform != "linux":
        return
    try:
        os.close(os.open("/dev/shm", os.O_RDONLY))
    except OSError:
        vars(import_module("_multiprocessing"))["SemLock"] = _SemLock


class _SemLock:
    """What `multiprocessing.synchronize` asks of `_multiprocessing.SemLock`."""

    SEM_VALUE_MAX = 2**31 - 1
    handle, name = 0, None

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        self.kind, self.maxvalue = kind, maxvalue
        self._semaphore = threading.Semaphore(value)
        self._holder, self._holds = 0, 0

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        is_held = self.kind == _RECURSIVE_LOCK and self._is_mine()
        if not (is_held or self._semaphore.acquire(block, timeout if block else None)):
            return False
        self._holder = threading.get_ident()
        self._holds += 1
        return True

    def release(self) -> None:
        if self.kind == _RECURSIVE_LOCK:
            if not self._is_mine():
                raise AssertionError("attempt to release recursive lock not owned by thread")
        elif self._get_value() >= self.maxvalue:
            raise ValueError("semaphore or lock released too many times")
        self._holds -= 1
        if self.kind != _RECURSIVE_LOCK or not self._holds:
            self._semaphore.release()

    __enter__ = acquire

    def __exit__(self, *error: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._holds

    def _is_mine(self) -> bool:
        return self._holds > 0 and self._holder == threading.get_ident()

    def _get_value(self) -> int:
        return self._semaphore._value

    def _is_zero(self) -> bool:
        return not self._get_value()
