"""Ratings and ranks, and how sure they are."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.fit import PROVISIONAL_DEALS, Fit, fit
from conquian_arena.ranking.results import GameCounts, game_comparisons
from conquian_arena.ranking.score import Z95
from conquian_arena.ranking.skill import DEFAULTS, after_game
from conquian_arena.records.totals import BotIds, Verdict

# Past this many deals a pairing the advice would be of no use, and would rest on noise.
MOST_ADVISED_DEALS = 100_000
_ROUNDING = 1e-6  # a gap this small is the error of the fit


@dataclass(frozen=True)
class Rating:
    mu: float
    sigma: float
    deals: int  # the complete deals that it rests on
    rank: int
    best_rank: int  # one more than the number of bots that are clearly better
    worst_rank: int
    group: int  # from 1; ratings in different groups cannot be compared

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return Z95 * self.sigma

    @property
    def low(self) -> float:
        return self.mu - self.margin

    @property
    def high(self) -> float:
        return self.mu + self.margin

    @property
    def provisional(self) -> bool:
        return self.deals < PROVISIONAL_DEALS


@dataclass(frozen=True)
class Lead:
    """Whether the first bot is known to be better than the second."""

    clear: bool
    deals: int  # how many they have shared
    deals_needed: int | None  # a pairing, if the gap holds; None if clear, or too small to chase


@dataclass(frozen=True)
class Ratings:
    by_bot: Mapping[int, Rating]  # by version id, for those with a result
    draw_probability: float
    lead: Lead | None


def rate(eligible: Eligibility) -> Ratings:
    fitted = fit(eligible.deals, eligible.ranked)
    # Ratings that differ by rounding error alone stay in order of name.
    rows = {bot: row for row, bot in enumerate(fitted.bots)}
    mu: list[float] = fitted.mu.round(6).tolist()
    by_name = [rows[bot.id] for bot in eligible.listed if bot.id in rows]
    order = sorted(by_name, key=lambda row: -mu[row])
    lead = _lead(eligible, fitted, *order[:2]) if order else None
    return Ratings(dict(_ratings(fitted, order)), fitted.draw_probability, lead)


def _ratings(fitted: Fit, order: Sequence[int]) -> Iterator[tuple[int, Rating]]:
    beats = fitted.mu[:, None] - fitted.mu > Z95 * fitted.gap_sigma + _ROUNDING
    groups: dict[int, int] = {}
    for rank, row in enumerate(order, start=1):
        rating = Rating(
            mu=float(fitted.mu[row]),
            sigma=float(fitted.sigma[row]),
            deals=int(fitted.deals[row]),
            rank=rank,
            best_rank=1 + int(beats[:, row].sum()),
            worst_rank=len(order) - int(beats[row].sum()),
            group=groups.setdefault(int(fitted.group[row]), len(groups) + 1),
        )
        yield fitted.bots[row], rating


def _lead(eligible: Eligibility, fitted: Fit, first: int, second: int) -> Lead | None:
    doubt = Z95 * float(fitted.gap_sigma[first, second])
    if math.isinf(doubt):
        return None
    a, b = fitted.bots[first], fitted.bots[second]
    met: Counter[int] = Counter()
    for lineup, _, deals in eligible.deals.with_bot(a):
        met.update({bot: deals for bot in lineup if bot != a})

    gap = float(fitted.mu[first] - fitted.mu[second])
    clear = gap > doubt + _ROUNDING
    needed = None
    if not clear and gap > _ROUNDING:
        # The doubt shrinks with the root of the number of deals.
        exact = (met[b] or max(met.values())) * (doubt / gap) ** 2
        needed = _round_up(exact) if exact < MOST_ADVISED_DEALS else None
    return Lead(clear, met[b], needed)


def _round_up(deals: float) -> int:
    """The next number above `deals` that has two significant digits."""
    step: int = 10 ** max(len(str(int(deals))) - 2, 0)
    return (int(deals) // step + 1) * step


class SequentialRating(NamedTuple):
    counts: GameCounts
    mu: float
    sigma: float

    @property
    def conservative(self) -> float:
        return self.mu - 3 * self.sigma


def rate_in_order(
    eligible: Eligibility, games: Iterable[tuple[BotIds, Verdict]]
) -> tuple[dict[int, SequentialRating], int]:
    """Run TrueSkill as is usual, one game after another.

    Return the ratings by version id, and the number of games that counted.
    """
    skills: defaultdict[int, Any] = defaultdict(DEFAULTS.create_rating)
    counts: defaultdict[int, GameCounts] = defaultdict(GameCounts)
    counted = 0
    for bots, verdict in games:
        if not eligible.counts(bots):
            continue
        counted += 1
        seats = [seat for seat, bot in enumerate(bots) if bot in eligible.ranked]
        for seat in seats:
            counts[bots[seat]].add(verdict, seat, 1)
        pairs = [c for c in game_comparisons(verdict, len(bots)) if c.a in seats and c.b in seats]
        if pairs:
            beaten = {pair.b for pair in pairs if not pair.drawn}
            sitters, ranks = [bots[seat] for seat in seats], [int(seat in beaten) for seat in seats]
            rated = after_game([skills[bot] for bot in sitters], ranks)
            skills.update(zip(sitters, rated, strict=True))
    ratings = {id: SequentialRating(counts[id], skills[id].mu, skills[id].sigma) for id in counts}
    return ratings, counted
