"""The arithmetic of the charts. Templates draw them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from conquian_arena.records.moments import format_moment
from conquian_arena.reports.head_to_head import OpponentRow
from conquian_arena.reports.history import Point
from conquian_arena.reports.standings import Standing
from conquian_arena.reports.words import ordinal, out_of_100, percent

_MOST_TICKS = 6
_SHADES = (0.05, 0.1, 0.2, 0.3)  # distances from an even score at which a cell darkens


class Axis:
    """A scale with round ticks that holds the intervals of these bots' ratings."""

    def __init__(self, rows: Iterable[Standing]) -> None:
        bounds = [bound for row in rows for bound in (row.low, row.high) if bound is not None]
        low, high = min(bounds, default=24), max(bounds, default=26)
        span = max(high - low, 0.1)
        self._low, self._span = low - span * 0.06, span * 1.12
        power = 10 ** math.floor(math.log10(span / _MOST_TICKS))
        step = next(n * power for n in (1, 2, 5, 10, 20) if span / (n * power) <= _MOST_TICKS)
        self.ticks = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]

    def at(self, value: float) -> str:
        return f"{(value - self._low) / self._span:.2%}"


class Dot(NamedTuple):
    point: Point
    x: float
    y: float
    place: str  # in words
    title: str


class Timeline:
    """The scales of the history's charts, which all bots share. Both run from 0 to 100."""

    def __init__(self, lines: Iterable[list[Point]]) -> None:
        points = [point for line in lines for point in line]
        self.times = sorted({point.time for point in points})
        # Runs are evenly spaced, since a week's may lie minutes apart.
        self._columns = {
            time: (round(100 * (index + 0.5) / len(self.times), 2), format_moment(time))
            for index, time in enumerate(self.times)
        }
        scores = [point.score for point in points if point.score is not None]
        self.by_score = bool(scores)  # or else by place, in a league with no examples
        self.low = math.floor(min([*scores, 0.5]) * 10) / 10
        self.high = math.ceil(max([*scores, 0.51]) * 10) / 10
        self._worst = max([2, *(point.rank for point in points)])

    def ticks(self) -> list[tuple[float, str]]:
        """The height and the label of each line of the scale."""
        if not self.by_score:
            places = sorted({1, (1 + self._worst) // 2, self._worst})
            return [(self._y_of_place(place), ordinal(place)) for place in places]
        tenths = range(round(10 * self.low), round(10 * self.high) + 1)
        step = 1 if len(tenths) <= _MOST_TICKS else 2
        shown = [tenth for tenth in tenths if (tenth - 5) % step == 0]  # 50% is always there
        return [(self.y_of(tenth / 10), f"{10 * tenth}%") for tenth in shown]

    def dots(self, line: list[Point]) -> list[Dot]:
        """A point with no score has no place on a chart of scores."""
        dots = []
        for point in line:
            (x, moment), place = self._columns[point.time], ordinal(point.rank)
            title = f"{moment}: {place}"
            if not self.by_score:
                dots.append(Dot(point, x, self._y_of_place(point.rank), place, title))
            elif point.score is not None:
                title += f", and scores {percent(point.score)}"
                dots.append(Dot(point, x, self.y_of(point.score), place, title))
        return dots

    def y_of(self, score: float) -> float:
        return round(100 * (self.high - score) / (self.high - self.low), 2)

    def _y_of_place(self, place: int) -> float:
        return round(100 * (place - 1) / (self._worst - 1), 2)


class Cell(NamedTuple):
    """Of the heat map. A page has thousands, and a template is slow to work them out."""

    shade: str
    title: str
    text: str


def cell(row: OpponentRow) -> Cell:
    if row.score is None or row.score_low is None or row.score_high is None:
        return Cell("even", "No complete deal has a result between them.", "–")
    title = (
        f"{percent(row.score)} ({out_of_100(row.score_low)}–{percent(row.score_high)}), "
        f"{'clear of even' if row.clear else 'could be luck'}. "
        f"{row.wins:,} won, {row.draws:,} drawn, {row.losses:,} lost."
    )
    return Cell(shade(row), title, out_of_100(row.score, 0))


def shade(row: OpponentRow) -> str:
    """A heat map cell's class. A score that could be luck gets no colour."""
    if row.score is None or not row.clear:
        return "even"
    depth = 1 + sum(abs(row.score - 0.5) >= step for step in _SHADES)
    return f"{'ahead' if row.score > 0.5 else 'behind'} shade-{depth}"
