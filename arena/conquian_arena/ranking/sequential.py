"""TrueSkill as it is usually run, one game after another."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.results import GameCounts, game_comparisons
from conquian_arena.ranking.skill import DEFAULTS
from conquian_arena.records.totals import BotIds, Verdict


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
    """The ratings by version id, and the number of games that counted."""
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
            teams = [(skills[bots[seat]],) for seat in seats]
            rated = DEFAULTS.rate(teams, ranks=[int(seat in beaten) for seat in seats])
            skills.update((bots[seat], team[0]) for seat, team in zip(seats, rated, strict=True))
    ratings = {id: SequentialRating(counts[id], skills[id].mu, skills[id].sigma) for id in counts}
    return ratings, counted
