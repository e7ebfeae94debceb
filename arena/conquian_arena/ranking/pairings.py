"""What pairs of bots did against each other, leaving aside how they fared against the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from conquian_arena.ranking.results import GameCounts, deal_comparisons, game_comparisons
from conquian_arena.ranking.score import Score, score
from conquian_arena.records.totals import DealTally, GameTally, Verdict

Pair = tuple[int, int]


@dataclass(frozen=True)
class PairingResult:
    """One bot against another. A game that a third bot won or forfeited is not in it."""

    counts: GameCounts
    deals: int  # complete deals with a result between them; the score rests on these alone
    score: Score | None


def pairing_results(
    games: Iterable[GameTally], deals: Iterable[DealTally], *, only_for: int | None = None
) -> dict[Pair, PairingResult]:
    """Each pairing's result, by a bot and its opponent: for every bot, or `only_for` one."""
    by_pair: defaultdict[Pair, GameCounts] = defaultdict(GameCounts)
    for seats, verdict, _, count in games:
        for a, b, drawn, forfeited in game_comparisons(verdict, len(seats)):
            ahead, behind = by_pair[seats[a], seats[b]], by_pair[seats[b], seats[a]]
            if drawn:
                ahead.draws += count
                behind.draws += count
            else:
                ahead.wins += count
                behind.losses += count
                if forfeited:
                    behind.forfeits += count

    outcomes: defaultdict[Pair, Counter[tuple[float, int]]] = defaultdict(Counter)
    for lineup, verdicts, count in deals:
        for (a, b), outcome in deal_points(verdicts).items():
            if only_for in (None, lineup[a]):
                outcomes[lineup[a], lineup[b]][outcome] += count
    return {
        pair: PairingResult(counts, outcomes[pair].total(), score(outcomes[pair]))
        for pair, counts in by_pair.items()
        if only_for in (None, pair[0])
    }


def result_against_copies(
    deals: Iterable[Mapping[int, Verdict]], place: int, seats: int
) -> PairingResult:
    """The result of one place in a lineup whose other places one opponent fills.

    Each deal is its verdicts by rotation. With no third bot to win it, every whole deal counts.
    """
    counts, outcomes = GameCounts(), Counter[tuple[float, int]]()
    for verdicts in deals:
        for rotation, verdict in verdicts.items():
            counts.add(verdict, (place - rotation) % seats, 1)
        if len(verdicts) == seats:
            points = deal_points(tuple(verdicts.values()))
            own = [outcome for (bot, _), outcome in points.items() if bot == place]
            outcomes[sum(won for won, _ in own), sum(stake for _, stake in own)] += 1
    return PairingResult(counts, outcomes.total(), score(outcomes))


@cache
def deal_points(verdicts: tuple[Verdict, ...]) -> Mapping[Pair, tuple[float, int]]:
    """(Points won, points at stake) in one deal, by a bot's and its opponent's places."""
    points: dict[Pair, tuple[float, int]] = {}
    for a, b, drawn, _ in deal_comparisons(verdicts):
        for pair, gain in (((a, b), 0.5 if drawn else 1.0), ((b, a), 0.5 if drawn else 0.0)):
            won, stake = points.get(pair, (0.0, 0))
            points[pair] = (won + gain, stake + 1)
    return points
