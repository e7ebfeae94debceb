"""What a live site's readers share: the league as last read, and the pages made from that."""

from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Lock, Thread
from time import monotonic, thread_time
from types import TracebackType
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

_QUICK = 0.1  # seconds of CPU; a reading that takes longer is done in the background
_LOOK_EVERY = 2.0  # seconds; a file's time is too coarse to show every change
# In a run the league changes all the time, and its readers must not take a core from the bots.
_CPU_SHARE = 0.2
_BURST = 1.0  # seconds of CPU that may be spent at once, after a quiet spell
_LONGEST_REST = 10.0  # seconds
_MOST_CHARACTERS = 30_000_000


class _Failure(NamedTuple):
    error: Exception
    trace: TracebackType | None


class Latest(Generic[T]):
    """Keeps a costly value up to date for many threads, none of which waits for another.

    `read` is given the last value, and returns that very one if nothing has changed.
    `signs` must be cheap. It returns something that differs when a new reading is worth making.
    """

    def __init__(self, read: Callable[[T | None], T], signs: Callable[[], object]) -> None:
        self._read, self._signs = read, signs
        self._reading, self._charging = Lock(), Lock()
        self._value: T | None = None
        self._failure: _Failure | None = None
        self._signs_read: object = None
        self._read_at = self._rest_until = float("-inf")
        self._is_slow = False

    def get(self) -> T:
        """The last finished value, or the error of the last reading. Only the first must wait."""
        if self._is_due() and self._reading.acquire(blocking=self._value is None):
            if self._is_slow:
                Thread(target=self._refresh, name="refresh", daemon=True).start()
            else:
                self._refresh()
        if failure := self._failure:
            raise failure.error.with_traceback(failure.trace)
        assert self._value is not None
        return self._value

    @property
    def is_behind(self) -> bool:
        """Something has changed that the value may not hold yet."""
        return self._signs() != self._signs_read

    @contextmanager
    def charged(self) -> Iterator[None]:
        """For work that each new value makes necessary again. It puts off the next reading."""
        began = thread_time()
        try:
            yield
        finally:
            with self._charging:
                now = monotonic()
                start = max(self._rest_until, now - _BURST / _CPU_SHARE)
                rest = (thread_time() - began) / _CPU_SHARE
                self._rest_until = min(start + rest, max(self._read_at + _LONGEST_REST, start))

    def _is_due(self) -> bool:
        if self._value is None:
            return True
        now = monotonic()
        return now >= self._rest_until and (now > self._read_at + _LOOK_EVERY or self.is_behind)

    def _refresh(self) -> None:
        """Read the value again, and release the lock that the caller took."""
        try:
            with self.charged():
                began, signs = thread_time(), self._signs()
                try:
                    value = self._read(self._value)
                except Exception as error:
                    self._failure = _Failure(error, error.__traceback__)
                else:
                    if value is not self._value:
                        self._is_slow = thread_time() - began > _QUICK
                    self._value, self._failure = value, None
                self._signs_read, self._read_at = signs, monotonic()
        finally:
            self._reading.release()


class PageCache:
    """Threads that want the same page share one rendering. When it is full, it starts again."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._pages: dict[Hashable, Future[str]] = {}
        self._size = 0

    def get(self, key: Hashable, render: Callable[[], str]) -> str:
        own: Future[str] = Future()
        with self._lock:
            if self._size > _MOST_CHARACTERS:
                self._pages, self._size = {}, 0
            future = self._pages.setdefault(key, own)
        if future is not own:
            return future.result()
        try:
            page = render()
        except BaseException as error:
            with self._lock:
                self._pages.pop(key, None)
            own.set_exception(error)
            raise
        own.set_result(page)
        with self._lock:
            self._size += len(page)
        return page
