"""The league table, and how much of it is known."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from conquian import Rules
from conquian_arena.ranking.field import Field
from conquian_arena.ranking.fit import PROVISIONAL_DEALS, Fit, fit
from conquian_arena.ranking.results import Record, records
from conquian_arena.ranking.score import Z95
from conquian_arena.records.bots import Entrant
from conquian_arena.records.totals import Totals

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
class Standing:
    entrant: Entrant
    record: Record
    rating: Rating | None  # None while it is suspended or has no result


@dataclass(frozen=True)
class Lead:
    """Whether the first bot is known to be better than the second."""

    first: Entrant
    second: Entrant
    clear: bool
    deals: int  # how many they have shared
    deals_needed: int | None  # a pairing, if the gap holds; None if clear, or too small to chase


@dataclass(frozen=True)
class Standings:
    rules: Rules
    bots: Sequence[Standing]  # best first, then those with no result, then the suspended
    games: int  # those that count
    stored_games: int
    draw_probability: float
    groups: int  # more than one if some bots are linked by no chain of games
    lead: Lead | None
    sandboxes: Mapping[str, int]
    predictable: bool

    @property
    def unsandboxed_games(self) -> int:
        return self.sandboxes.get("none", 0)


def standings(totals: Totals, *, all_versions: bool = False) -> Standings:
    field = Field(totals, all_versions=all_versions)
    fitted = fit(field.deals(), field.ranked)
    entrants = {bot.id: bot for bot in field.listed}
    # Ratings that differ by rounding error alone stay in order of name.
    rows = {bot: row for row, bot in enumerate(fitted.bots)}
    mu: list[float] = fitted.mu.round(6).tolist()
    order = sorted((rows[bot] for bot in entrants if bot in rows), key=lambda row: -mu[row])
    ratings = dict(_ratings(fitted, order))

    games = list(field.games())
    by_bot = records(games, field.ranked)
    if field.suspended:  # their own rows keep every game, to show what went wrong
        by_bot |= records(totals.games, field.suspended)
    unrated = sorted(
        (bot for bot in entrants if bot not in ratings), key=field.suspended.__contains__
    )
    return Standings(
        rules=totals.rules,
        bots=[
            Standing(entrants[bot], by_bot[bot], ratings.get(bot)) for bot in (*ratings, *unrated)
        ],
        games=sum(tally.games for tally in games),
        stored_games=sum(tally.games for tally in totals.games),
        draw_probability=fitted.draw_probability,
        groups=len({rating.group for rating in ratings.values()}),
        lead=_lead(field, fitted, *order[:2]) if order else None,
        sandboxes=totals.sandboxes,
        predictable=totals.predictable,
    )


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


def _lead(field: Field, fitted: Fit, first: int, second: int) -> Lead | None:
    doubt = Z95 * float(fitted.gap_sigma[first, second])
    if math.isinf(doubt):
        return None
    a, b = fitted.bots[first], fitted.bots[second]
    met: Counter[int] = Counter()
    for lineup, _, deals in field.deals():
        if a in lineup:
            met.update({bot: deals for bot in lineup if bot != a})

    gap = float(fitted.mu[first] - fitted.mu[second])
    clear = gap > doubt + _ROUNDING
    needed = None
    if not clear and gap > _ROUNDING:
        # The doubt shrinks with the root of the number of deals.
        exact = (met[b] or max(met.values())) * (doubt / gap) ** 2
        needed = _round_up(exact) if exact < MOST_ADVISED_DEALS else None
    entrants = {bot.id: bot for bot in field.listed}
    return Lead(entrants[a], entrants[b], clear, met[b], needed)


def _round_up(deals: float) -> int:
    """The next number above `deals` that has two significant digits."""
    step: int = 10 ** max(len(str(int(deals))) - 2, 0)
    return (int(deals) // step + 1) * step
