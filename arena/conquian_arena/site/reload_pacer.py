"""Spreads out the reloads of many open pages, which would otherwise all follow one change."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean
from time import monotonic, thread_time

_CPU_SHARE = 0.15  # of a core, for reloads
_WINDOW = 2.0  # seconds between one page's polls
_LEAST_CHANCE = 0.03  # a reload a minute, or so


class ReloadPacer:
    def __init__(self) -> None:
        self._polls: deque[float] = deque(maxlen=2000)
        self._costs: deque[float] = deque([0.0], maxlen=100)  # CPU seconds, of recent pages

    @contextmanager
    def serving(self) -> Iterator[None]:
        began = thread_time()
        yield
        self._costs.append(thread_time() - began)

    def poll(self) -> float:
        """Count an open page. Returns the chance with which it should reload now, if it is old."""
        self._polls.append(now := monotonic())
        pages = sum(moment > now - _WINDOW for moment in self._polls.copy())
        wanted, allowed = pages * fmean(self._costs.copy()), _CPU_SHARE * _WINDOW
        return max(_LEAST_CHANCE, allowed / max(wanted, allowed))
