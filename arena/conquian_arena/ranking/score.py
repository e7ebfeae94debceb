"""One bot's share of the points against another, with an interval that takes deals as its unit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

Z95 = 1.959964

_Stake = TypeVar("_Stake", bound=float)

# The scatter of a sample is trusted once this many deals differ from its commonest outcome.
_VARIED_DEALS = 50
# Until then the interval is taken as if each bot had swept this many more (Agresti and Coull).
_IMAGINED_SWEEPS = 2


@dataclass(frozen=True)
class Score:
    """A share from 0 to 1, a draw counting half, and its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        """The interval leaves out an even score."""
        return not self.low <= 0.5 <= self.high


def score(outcomes: Mapping[tuple[float, _Stake], int]) -> Score | None:
    """The score over deals, which are counted by (points won, points at stake)."""
    rows = sorted(
        (won, float(stake), deals) for (won, stake), deals in outcomes.items() if deals and stake
    )
    if not rows:
        return None
    value, error = _share(rows)
    centre = value
    counts = [deals for _, _, deals in rows]
    if sum(counts) - max(counts) < _VARIED_DEALS:
        sweep = max(stake for _, stake, _ in rows)
        imagined = [(0.0, sweep, _IMAGINED_SWEEPS), (sweep, sweep, _IMAGINED_SWEEPS)]
        centre, error = _share([*rows, *imagined])
    low, high = max(centre - Z95 * error, 0.0), min(centre + Z95 * error, 1.0)
    return Score(value, min(low, value), max(high, value))


def _share(rows: Sequence[tuple[float, float, int]]) -> tuple[float, float]:
    """The share of points won, and its standard error."""
    at_stake = sum(stake * deals for _, stake, deals in rows)
    share = sum(won * deals for won, _, deals in rows) / at_stake
    scatter = sum(deals * (won - share * stake) ** 2 for won, stake, deals in rows)
    return share, math.sqrt(scatter) / at_stake


def elo(share: float, copies: int = 1) -> float:
    """The Elo difference that a score implies: infinite for all of the points or none.

    The rest of the points went to so many `copies` of one opponent.
    """
    if not 0 < share < 1:
        return math.copysign(math.inf, share - 0.5)
    return 400 * math.log10(copies * share / (1 - share))


def expected_score(elo_difference: float, copies: int = 1) -> float:
    return 1 / (1 + copies * math.pow(10, -elo_difference / 400))
