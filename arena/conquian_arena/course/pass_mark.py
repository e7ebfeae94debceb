"""How often luck keeps a good enough bot from clearly beating a baseline."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist

from conquian_arena.ranking.pairings import PairingResult
from conquian_arena.ranking.score import Z95

JUST_ABOVE = 0.55  # the true score of a bot that is just above the mark
TOLERATED = 0.05  # its chance of failing that more deals should bring it down to

_NEAR = 0.15  # scores this close to even show how those near the mark scatter
# The standard deviation of a deal's score if its two games were coin tosses, which is the most
# that duplicate deals should give.
_COIN_TOSSES = 0.5 / math.sqrt(2)


@dataclass(frozen=True)
class Luck:
    deals: int  # the fewest that any bot has played against this baseline
    true_score: float
    fails: float  # the chance that a bot with that true score does not clearly beat it
    deals_needed: int  # to bring that chance down to 5%


def luck(results: Iterable[PairingResult]) -> Luck | None:
    """From the results of a class against one baseline. The widest scatter near the mark counts."""
    scored = [(result.score, result.deals) for result in results if result.score]
    if not scored:
        return None
    spreads = [
        (score.high - score.low) / (2 * Z95) * math.sqrt(deals)
        for score, deals in scored
        # A copy of the baseline splits every deal, and says nothing of other bots.
        if 0 < abs(score.value - 0.5) <= _NEAR
    ]
    spread, deals = max(spreads, default=_COIN_TOSSES), min(deals for _, deals in scored)
    normal, margin = NormalDist(), JUST_ABOVE - 0.5
    fails = normal.cdf(Z95 - margin * math.sqrt(deals) / spread)
    needed = ((Z95 + normal.inv_cdf(1 - TOLERATED)) * spread / margin) ** 2
    return Luck(deals, JUST_ABOVE, round(fails, 4), 10 * math.ceil(needed / 10))
