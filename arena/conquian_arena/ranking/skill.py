"""The one module that imports `trueskill`, whose licence keeps its name to non-commercial use."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

with warnings.catch_warnings():
    # Its docstrings hold invalid escapes: a DeprecationWarning, and from 3.12 a SyntaxWarning.
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    import trueskill

PRIOR_MEAN: float = trueskill.MU
PRIOR_DEVIATION: float = trueskill.SIGMA
BETA: float = trueskill.BETA
DEFAULTS = trueskill.TrueSkill()  # the package as it is usually run
_USUAL_MARGIN = trueskill.calc_draw_margin(DEFAULTS.draw_probability, 2, DEFAULTS)

Floats = NDArray[np.float64]


def draw_margin(draw_probability: float) -> float:
    """Two performances that differ by less than this are a draw."""
    return float(trueskill.calc_draw_margin(draw_probability, 2, DEFAULTS))


def after_game(ratings: Sequence[Any], ranks: Sequence[int]) -> list[Any]:
    """The package's ratings after one game, in which a lower rank is the better."""
    if len(ratings) > 2:
        return [new for (new,) in DEFAULTS.rate([(rating,) for rating in ratings], ranks=ranks)]
    # For two, its factor graph comes to this, which is many times as fast.
    signs = (1, -1) if ranks[0] <= ranks[1] else (-1, 1)
    variances = [rating.sigma**2 + DEFAULTS.tau**2 for rating in ratings]
    scale = math.sqrt(sum(variances) + 2 * BETA**2)
    lead = signs[0] * (ratings[0].mu - ratings[1].mu) / scale, _USUAL_MARGIN / scale
    if ranks[0] == ranks[1]:
        v, w = DEFAULTS.v_draw(*lead), DEFAULTS.w_draw(*lead)
    else:
        v, w = DEFAULTS.v_win(*lead), DEFAULTS.w_win(*lead)
    return [
        trueskill.Rating(
            rating.mu + sign * variance / scale * v,
            math.sqrt(variance * (1 - variance / scale**2 * w)),
        )
        for rating, sign, variance in zip(ratings, signs, variances, strict=True)
    ]


def after_win(lead: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """TrueSkill's v and w, for many wins at once. Leads and margins are in standard deviations.

    v is how far a result moves the mean of its lead, and w is the share of the lead's variance
    that it takes away. The package works them out one at a time, which is too slow.
    """
    excess = lead - margin
    v = _pdf(excess) / _cdf(excess)
    return v, v * (v + excess)


def after_draw(lead: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """As `after_win`, for draws."""
    # Seen from the leader, both ends lie in the lower tail, where their difference is exact.
    high, low = margin - abs(lead), -margin - abs(lead)
    chance = _cdf(high) - _cdf(low)
    at_high, at_low = _pdf(high), _pdf(low)
    v = (at_low - at_high) / chance
    return v * np.sign(lead), v**2 + (high * at_high - low * at_low) / chance


def _cdf(x: Floats) -> Floats:
    # NumPy has no erfc.
    return np.fromiter(map(math.erfc, (x * -math.sqrt(0.5)).data), np.float64, len(x)) / 2


def _pdf(x: Floats) -> Floats:
    return np.exp(-0.5 * x * x) / math.sqrt(math.tau)
