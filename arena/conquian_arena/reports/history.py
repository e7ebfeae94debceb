"""Where each bot has stood, run after run."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.pairings import pairing_results
from conquian_arena.ranking.ratings import rate
from conquian_arena.records.totals import Totals
from conquian_arena.store import Store

_MOST_MOMENTS = 40
_MOST_POINTS = 2_400  # of all the bots together


class Point(NamedTuple):
    time: datetime
    version: int
    rank: int
    score: float | None  # against the examples
    new_version: bool


def places_now(totals: Totals) -> list[tuple[int, int, float | None]]:
    """Each rated version's id, its rank, and its mean score against the other examples.

    Ratings are relative to a field that changes every week. The examples stay as they are.
    """
    eligible = Eligibility(totals)
    examples = {bot.id for bot in eligible.listed if bot.is_example}
    games = eligible.games.where(eligible.games.seats_held(examples) > 0)
    deals = eligible.deals.where(eligible.deals.seats_held(examples) > 0)
    scores: defaultdict[int, list[float]] = defaultdict(list)
    for (bot, other), result in pairing_results(games, deals).items():
        if other in examples and result.score:
            scores[bot].append(result.score.value)
    return [
        (bot, rating.rank, sum(scores[bot]) / len(scores[bot]) if scores[bot] else None)
        for bot, rating in rate(eligible).by_bot.items()
    ]


def points_by_bot(store: Store) -> dict[str, list[Point]]:
    """By name. A long history keeps the last run of each day, or of each week.

    A large league keeps only some of those, evenly spread.
    """
    places, versions = store.history.places(), {bot.id: bot for bot in store.bots.all()}
    moments = {
        time: datetime.fromtimestamp(time).astimezone() for time in sorted({p.time for p in places})
    }
    for period in ("%F", "%G %V"):
        if len(moments) > _MOST_MOMENTS:
            last = {moment.strftime(period): time for time, moment in moments.items()}
            moments = {time: moments[time] for time in last.values()}
    most = max(_MOST_POINTS // max(len({bot.name for bot in versions.values()}), 1), 2)
    if len(times := sorted(moments)) > most:
        kept = (times[index * (len(times) - 1) // (most - 1)] for index in range(most))
        moments = {time: moments[time] for time in kept}
    points: defaultdict[str, list[Point]] = defaultdict(list)
    for time, id, rank, score in places:
        if time in moments:
            bot, line = versions[id], points[versions[id].name]
            is_new = bool(line) and line[-1].version != bot.version
            line.append(Point(moments[time], bot.version, rank, score, is_new))
    return dict(points)
