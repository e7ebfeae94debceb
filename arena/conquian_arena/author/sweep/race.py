"""Finds the best of several variants from few games, and then scores it on fresh deals.

All the variants meet the same deals, so each comparison is of pairs. Those that fall clearly behind
get no more games. The choice flatters its winner, so the best two then meet new deals.
"""

from collections.abc import Generator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]  # from 0 to 1; a row for each variant, and a column for each deal

FRESH_SHARE = 0.2  # of the budget
_FIRST_STAGE = 32  # deals
_GROWTH = 0.5  # each stage adds this share of the deals so far
# The standard errors by which a variant must trail to be dropped, as the budget goes from whole to
# spent. This only steers the games: no claim rests on it.
_BEHIND = (2.8, 1.2)
_LEAST_FRESH = 200  # deals, if the budget allows
_ERROR_RATE = 0.05  # of the claim that the best is ahead of the next


class Stage(NamedTuple):
    variants: list[int]
    deals: range
    fresh: bool = False


class Race:
    """`games` is the budget, and a variant plays `games_a_deal` of them on each deal."""

    def __init__(self, variants: int, games_a_deal: int, games: int) -> None:
        self.scores = [np.zeros(0)] * variants  # of the search, by variant and then by deal
        self.order = list(range(variants))  # the best first; those that were dropped early last
        self.left = variants  # how many have not been dropped
        self.fresh: Scores = np.zeros((2, 0))  # of the first two in `order`
        self._games_a_deal = games_a_deal
        self._games = games
        self._looks = 0

    def stages(self) -> Generator[Stage, Scores, None]:
        """Send each stage's scores. Fewer deals than were asked for means that time is up."""
        done, fresh_games = 0, int(FRESH_SHARE * self._games)
        games = self._games - fresh_games
        while self.left > 1:
            cost = self.left * self._games_a_deal
            wanted = min(max(_FIRST_STAGE, int(_GROWTH * done)), games // cost)
            if not wanted:
                break
            scores = yield Stage(self.order[: self.left], range(done, done + wanted))
            games, done = games - wanted * cost, done + wanted
            self._add(scores, float(np.interp(-games, (-self._games, 0), _BEHIND)))
            if scores.shape[1] < wanted:
                break
        wanted = min(max(done, _LEAST_FRESH), fresh_games // (2 * self._games_a_deal))
        self.fresh = yield Stage(self.order[:2], range(done, done + wanted), fresh=True)

    @property
    def clear(self) -> bool:
        """Whether the best is ahead of the next, by the fresh deals or by all of them.

        The search's deals chose the pair, so that test allows for every pair and every look.
        """
        first, second = (self.scores[variant] for variant in self.order[:2])
        fresh = self.fresh[0] - self.fresh[1]
        every = np.append(first[: len(second)] - second, fresh)
        chances = len(self.order) * (len(self.order) - 1) * (self._looks + 1)
        needed = NormalDist().inv_cdf(1 - _ERROR_RATE / 2 / chances)
        return _lead(fresh) > NormalDist().inv_cdf(1 - _ERROR_RATE / 2) or _lead(every) > needed

    def _add(self, scores: Scores, most_behind: float) -> None:
        racing = self.order[: self.left]
        for variant, row in zip(racing, scores, strict=True):
            self.scores[variant] = np.append(self.scores[variant], row)
        racing.sort(key=lambda variant: -self.scores[variant].sum())
        best = self.scores[racing[0]]
        behind = [variant for variant in racing if _lead(best - self.scores[variant]) > most_behind]
        self.order[: self.left] = [v for v in racing if v not in behind] + behind
        self.left -= len(behind)
        self._looks += 1


def _lead(differences: Scores) -> float:
    """Their mean in standard errors. Variants often play alike, so a few sweeps are imagined."""
    padded = np.append(differences, (-0.5, 0.5))
    return float(padded.mean() / padded.std() * np.sqrt(len(padded)))
