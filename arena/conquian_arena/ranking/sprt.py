"""The pentanomial sequential probability ratio test, as chess engines' authors use it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from conquian_arena.errors import UsageError
from conquian_arena.ranking.results import deal_shares
from conquian_arena.ranking.score import expected_score
from conquian_arena.records.runs import SprtResult
from conquian_arena.records.totals import Verdict

_EMPTY_CELL = 1e-3  # keeps an outcome that has not come up yet possible
_MOST_ELO = 1000

Outcome = tuple[float, float]  # of a deal: the points won, and those of both sides together


class Sprt:
    """Is one bot `elo1` stronger than another, or at most `elo0`?

    Feed it deals in schedule order: quick games finish first, and they are no fair sample.
    """

    def __init__(
        self, elo0: float = 0.0, elo1: float = 20.0, error_rate: float = 0.05, seats: int = 2
    ) -> None:
        if not -_MOST_ELO <= elo0 < elo1 <= _MOST_ELO:
            raise UsageError(
                f"The sequential test cannot use the Elo bounds {elo0:g} and {elo1:g}. Give the"
                f" lower one first, and keep both within ±{_MOST_ELO}, as in 0 and 20."
            )
        self.elo0, self.elo1, self.error_rate = elo0, elo1, error_rate
        self.bound = math.log((1 - error_rate) / error_rate)
        self.counts = [0] * (2 * seats + 1)  # deals by the bot's points, to the nearest ½
        self.llr = 0.0
        self._outcomes = Counter({(half / 2, float(seats)): 0 for half in range(2 * seats + 1)})

    @property
    def deals(self) -> int:
        return sum(self.counts)

    @property
    def decision(self) -> Literal["H0", "H1"] | None:
        """H1 if the gain is shown, H0 if it is ruled out, None while the test goes on."""
        if abs(self.llr) < self.bound:
            return None
        return "H1" if self.llr > 0 else "H0"

    def result(self) -> SprtResult:
        points = sum(won * deals for (won, _), deals in self._outcomes.items())
        games = self.deals * (len(self.counts) // 2)
        return SprtResult(
            decision=self.decision,
            llr=round(self.llr, 4),
            bound=round(self.bound, 4),
            elo0=self.elo0,
            elo1=self.elo1,
            deals=self.deals,
            counts=list(self.counts),
            score=round(points / games, 6) if games else None,
        )

    def add(self, verdicts: Sequence[Verdict], places: Sequence[int] = (0, 1)) -> bool:
        """Count one deal's verdicts, by rotation, and say whether the test has decided.

        `places` are the bot's in the lineup, and then those of each copy of its opponent. A
        decision is final: deals that were still in flight are ignored.
        """
        if self.decision is None:
            won = deal_shares(verdicts, places[:1])
            self.counts[round(2 * won)] += 1
            self._outcomes[won, deal_shares(verdicts, places)] += 1
            self.llr = log_likelihood_ratio(self._outcomes, self.elo0, self.elo1, len(places) - 1)
        return self.decision is not None


def log_likelihood_ratio(
    outcomes: Mapping[Outcome, int], elo0: float, elo1: float, copies: int = 1
) -> float:
    """The exact ratio. The usual shortcut, from mean and variance, fails on one-sided results."""
    share0, share1 = expected_score(elo0, copies), expected_score(elo1, copies)
    return _best_fit(outcomes, share1) - _best_fit(outcomes, share0)


def _best_fit(outcomes: Mapping[Outcome, int], share: float) -> float:
    """The log-likelihood, less a constant, of the likeliest chances that give this share."""
    offsets = [(n or _EMPTY_CELL, won - share * stake) for (won, stake), n in outcomes.items()]
    # The chances are f / (1 + t·offset). Newton's method finds t, kept where all are positive.
    most = max(stake for _, stake in outcomes)
    low, high, t = -1 / (most * (1 - share)), 1 / (most * share), 0.0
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
