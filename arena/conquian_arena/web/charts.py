"""The arithmetic of the charts. Templates draw them."""

import math
from collections.abc import Iterable

from conquian_arena.ranking.score import Score
from conquian_arena.ranking.standings import Standing

_MOST_TICKS = 6
_SHADES = (0.05, 0.1, 0.2, 0.3)  # distances from an even score at which a cell darkens


class Axis:
    """A scale with round ticks that holds the intervals of these bots' ratings."""

    def __init__(self, rows: Iterable[Standing]) -> None:
        ratings = [row.rating for row in rows if row.rating]
        low = min((rating.low for rating in ratings), default=24)
        high = max((rating.high for rating in ratings), default=26)
        span = max(high - low, 0.1)
        self._low, self._span = low - span * 0.06, span * 1.12
        power = 10 ** math.floor(math.log10(span / _MOST_TICKS))
        step = next(n * power for n in (1, 2, 5, 10, 20) if span / (n * power) <= _MOST_TICKS)
        self.ticks = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]

    def at(self, value: float) -> str:
        return f"{(value - self._low) / self._span:.2%}"


def shade(score: Score) -> str:
    """A heat map cell's class. A score that could be luck gets no colour."""
    if not score.clear:
        return "even"
    depth = 1 + sum(abs(score.value - 0.5) >= step for step in _SHADES)
    return f"{'ahead' if score.value > 0.5 else 'behind'} shade-{depth}"
