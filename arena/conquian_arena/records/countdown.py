"""The time that a job has left, told only once it can be trusted.

A job's first seconds go on imports, starts and cold caches, and say little about the rest. So an
estimate rests on the recent pace alone, and is held back until two in a row agree.
"""

from collections import deque
from collections.abc import Callable
from time import monotonic

_FIRST_LOOK = 1.0  # seconds
_SPACING = 1.5  # each look comes at this many times the age of the last
_AGREEMENT = 1.25  # the ratio within which two estimates of the whole job agree
PATIENCE = 30.0  # seconds, after which a rough estimate is better than none


class Countdown:
    def __init__(self) -> None:
        self._began = monotonic()
        self._looks: deque[tuple[float, ...]] = deque(maxlen=3)  # the age, and the running totals
        self._whole: float | None = None  # the seconds of the whole job, as of the last look
        self._is_trusted = False

    @property
    def age(self) -> float:
        return monotonic() - self._began

    def seconds_left(
        self, estimate: Callable[..., float | None], done: int, *totals: float
    ) -> float | None:
        """Return what `estimate` makes of the recent past, or None if it is too early to tell.

        It is given the seconds that have lately passed, and how much `done` and `totals` grew.
        """
        age, looks, left = self.age, self._looks, None
        now = age, done, *totals
        if looks and done > looks[0][1]:
            left = estimate(*(new - old for new, old in zip(now, looks[0], strict=True)))
        due, done_before = (_SPACING * looks[-1][0], looks[-1][1]) if looks else (_FIRST_LOOK, 0)
        if age >= due and done > done_before:
            looks.append(now)
            before, self._whole = self._whole, None if left is None else age + left
            if before and self._whole and 1 / _AGREEMENT < before / self._whole < _AGREEMENT:
                self._is_trusted = True
        return left if self._is_trusted or age > PATIENCE else None
