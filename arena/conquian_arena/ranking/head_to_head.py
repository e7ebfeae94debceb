"""What pairs of bots did against each other, leaving aside how they fared against the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from conquian_arena.ranking.field import Field
from conquian_arena.ranking.results import Record, deal_results, game_results
from conquian_arena.ranking.score import Score, score
from conquian_arena.ranking.standings import Standings, standings
from conquian_arena.records.totals import DealTally, GameTally, Totals, Verdict

Pair = tuple[int, int]


@dataclass(frozen=True)
class Meeting:
    """One bot against another. A game that a third bot won or forfeited is not in it."""

    record: Record
    deals: int  # complete deals with a result between them; the score rests on these alone
    score: Score | None


@dataclass(frozen=True)
class HeadToHead:
    standings: Standings
    meetings: Mapping[Pair, Meeting]  # by (bot, opponent) ids, both ways round, if they have met


def head_to_head(totals: Totals, *, all_versions: bool = False) -> HeadToHead:
    field = Field(totals, all_versions=all_versions)
    met = meetings(field.games(), field.deals())
    return HeadToHead(
        standings(totals, all_versions=all_versions),
        {pair: meeting for pair, meeting in met.items() if field.ranked.issuperset(pair)},
    )


def meetings(games: Iterable[GameTally], deals: Iterable[DealTally]) -> dict[Pair, Meeting]:
    records: defaultdict[Pair, Record] = defaultdict(Record)
    for seats, verdict, _, count in games:
        for a, b, drawn, forfeited in game_results(verdict, len(seats)):
            ahead, behind = records[seats[a], seats[b]], records[seats[b], seats[a]]
            if drawn:
                ahead.draws += count
                behind.draws += count
            else:
                ahead.wins += count
                behind.losses += count
                behind.forfeits += count * forfeited

    outcomes: defaultdict[Pair, Counter[tuple[float, int]]] = defaultdict(Counter)
    for lineup, verdicts, count in deals:
        for (a, b), outcome in deal_points(verdicts).items():
            outcomes[lineup[a], lineup[b]][outcome] += count
    return {
        pair: Meeting(record, outcomes[pair].total(), score(outcomes[pair]))
        for pair, record in records.items()
    }


@cache
def deal_points(verdicts: tuple[Verdict, ...]) -> Mapping[Pair, tuple[float, int]]:
    """(Points won, points at stake) in one deal, by a bot's and its opponent's places."""
    points: dict[Pair, tuple[float, int]] = {}
    for a, b, drawn, _ in deal_results(verdicts):
        for pair, gain in (((a, b), 0.5 if drawn else 1.0), ((b, a), 0.5 if drawn else 0.0)):
            won, stake = points.get(pair, (0.0, 0))
            points[pair] = (won + gain, stake + 1)
    return points
