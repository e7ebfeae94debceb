"""Where each bot has stood, run after run."""

from collections import defaultdict
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from conquian_arena.errors import ArenaError, log
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.pairings import pairing_results
from conquian_arena.ranking.ratings import rate
from conquian_arena.records.moments import format_moment
from conquian_arena.records.totals import Totals
from conquian_arena.store import Store
from conquian_arena.store.history import PastPlace

_MOST_MOMENTS = 40
_MOST_POINTS = 2_400  # of all the bots together


class Point(NamedTuple):
    time: datetime
    version: int
    rank: int
    score: float | None  # the version's mean against `examples`
    examples: list[str]  # those that every version of the bot has played
    new_version: bool


def places_now(totals: Totals) -> dict[int, int]:
    """Each rated version's rank, by its id."""
    return {id: rating.rank for id, rating in rate(Eligibility(totals)).by_bot.items()}


def points_by_bot(store: Store) -> dict[str, list[Point]]:
    """Find the points of each bot's line, by its name.

    A long history keeps the last run of each day or week, and a large league only some of those.
    """
    totals = store.tallies.totals()
    places, versions = _places(store, totals), {bot.id: bot for bot in totals.versions}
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
    lines: defaultdict[str, list[PastPlace]] = defaultdict(list)
    for place in places:
        if place.time in moments:
            lines[versions[place.version].name].append(place)
    scores = _scores_against_examples(totals)
    points: defaultdict[str, list[Point]] = defaultdict(list)
    for name, line in lines.items():
        # One yardstick for the whole line, or a new example would move a bot that has not changed.
        met = [set(scores[place.version]) for place in line if scores[place.version]]
        common = set.intersection(*met) if met else set()
        examples = sorted({versions[id].name for id in common})
        previous = line[0].version
        for time, id, rank in line:
            score = fmean(scores[id][each] for each in common) if common and scores[id] else None
            version = versions[id].version
            points[name].append(
                Point(moments[time], version, rank, score, examples, new_version=id != previous)
            )
            previous = id
    return dict(points)


def _places(store: Store, totals: Totals) -> list[PastPlace]:
    """The places after each run, and then today's if they differ.

    Going back to an earlier version, or retiring a bot, changes the table with no run.
    """
    places = store.history.places()
    if not places:
        return []
    noted, now = places[-1].time, places_now(totals)
    if now != {place.version: place.rank for place in places if place.time == noted}:
        time = max(store.history.last_change(), noted + 1)
        places += [PastPlace(time, id, rank) for id, rank in now.items()]
    return places


def _scores_against_examples(totals: Totals) -> defaultdict[int, dict[int, float]]:
    """Score each version against each example, by their ids, over every game ever played."""
    examples = {bot.id for bot in totals.versions if bot.is_example}
    games = totals.games.where(totals.games.seats_held(examples) > 0)
    deals = totals.deals.where(totals.deals.seats_held(examples) > 0)
    scores: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for (bot, other), result in pairing_results(games, deals).items():
        if other in examples and result.score:
            scores[bot][other] = result.score.value
    return scores


def totals_as_of(league: LeagueFolder, moment: datetime) -> Totals:
    """The totals that stood at `moment`."""
    history = league.store.history
    if (known := history.unknown_before()) and moment.timestamp() < known:
        since = format_moment(datetime.fromtimestamp(known).astimezone())
        raise ArenaError(
            f"This league's history begins at {since}. The release that played its earlier games "
            "did not record when."
        )
    log.info("As of %s.", format_moment(moment))
    return history.totals_at(moment.timestamp())
