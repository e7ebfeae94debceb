"""The pentanomial sequential probability ratio test, as chess engines' authors use it."""

import math
from collections.abc import Sequence
from typing import Literal

from conquian_arena.errors import UsageError
from conquian_arena.ranking.score import expected_score
from conquian_arena.records.totals import Verdict

_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
_EMPTY_CELL = 1e-3  # keeps an outcome that has not come up yet possible
_MOST_ELO = 1000


class Sprt:
    """Is the first bot of a lineup `elo1` stronger than the second, or at most `elo0`?

    Feed it deals in schedule order: quick games finish first, and they are no fair sample.
    """

    def __init__(self, elo0: float = 0.0, elo1: float = 20.0, error_rate: float = 0.05) -> None:
        if not -_MOST_ELO <= elo0 < elo1 <= _MOST_ELO:
            raise UsageError(
                f"The sequential test cannot use the Elo bounds {elo0:g} and {elo1:g}. Give the"
                f" lower one first, and keep both within ±{_MOST_ELO}, as in 0 and 20."
            )
        self.elo0, self.elo1, self.error_rate = elo0, elo1, error_rate
        self.bound = math.log((1 - error_rate) / error_rate)
        self.counts = [0] * len(_SCORES)  # deals by the first bot's points: 0, ½, 1, 1½, 2
        self.llr = 0.0

    @property
    def deals(self) -> int:
        return sum(self.counts)

    @property
    def decision(self) -> Literal["H0", "H1"] | None:
        """H1 if the gain is shown, H0 if it is ruled out, None while the test goes on."""
        if abs(self.llr) < self.bound:
            return None
        return "H1" if self.llr > 0 else "H0"

    def add(self, verdicts: Sequence[Verdict]) -> bool:
        """Count one deal's two verdicts, by rotation, and say whether the test has decided.

        A decision is final: deals that were still in flight are ignored.
        """
        if self.decision is None:
            first, second = verdicts
            self.counts[_half_points(first, seat=0) + _half_points(second, seat=1)] += 1
            self.llr = log_likelihood_ratio(self.counts, self.elo0, self.elo1)
        return self.decision is not None


def _half_points(verdict: Verdict, seat: int) -> int:
    if verdict.forfeiter is not None:
        return 2 * (verdict.forfeiter != seat)
    return 1 if verdict.winner is None else 2 * (verdict.winner == seat)


def log_likelihood_ratio(counts: Sequence[int], elo0: float, elo1: float) -> float:
    """The exact ratio. The usual shortcut, from mean and variance, fails on one-sided results."""
    cells = [count or _EMPTY_CELL for count in counts]
    return _best_fit(cells, expected_score(elo1)) - _best_fit(cells, expected_score(elo0))


def _best_fit(cells: Sequence[float], mean: float) -> float:
    """The log-likelihood, less a constant, of the likeliest shares that have this mean score."""
    offsets = [(cell, x - mean) for cell, x in zip(cells, _SCORES, strict=True)]
    # The shares are f / (1 + t·offset). Newton's method finds t, kept where all are positive.
    low, high, t = -1 / (1 - mean), 1 / mean, 0.0
    for _ in range(100):
        excess = slope = 0.0
        for cell, offset in offsets:
            ratio = offset / (1 + t * offset)
            excess += cell * ratio
            slope += cell * ratio * ratio
        if excess * excess < 1e-12 * slope:
            break
        low, high = (t, high) if excess > 0 else (low, t)
        t += excess / slope
        if not low < t < high:
            t = (low + high) / 2
    return -sum(cell * math.log1p(t * offset) for cell, offset in offsets)
