"""The stages of a final in which every finalist plays every other, until it is clearly out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple
from time import monotonic

from conquian_arena.finals.contest import Contest
from conquian_arena.finals.record import FinalRecord, RoundRobinStage, StagePlace
from conquian_arena.ranking.score import score
from conquian_arena.records.totals import BotIds
from conquian_arena.scheduling import seating
from conquian_arena.scheduling.staged import Wanted
from conquian_arena.store import Selection, Store

_GROWTH = 0.3  # each stage adds this share of the deals so far


def round_robin_stages(
    store: Store, record: FinalRecord, ids: BotIds, first_deals: int, seconds: float
) -> Iterator[Wanted]:
    """Yield the stages in order, and update `record`. `ids` are the finalists, by seed."""
    seats, until = store.facts.rules().players, monotonic() + seconds
    contest = Contest(range(len(ids)), seats)
    record.stages = []
    for stage in contest_stages(contest, seats, first_deals, record.budget):
        lineups = {seeds: tuple(ids[seed] for seed in seeds) for seeds in stage}
        yield Wanted({lineups[seeds]: deals for seeds, deals in stage.items()}, until)
        record.suspended = [ids.index(bot.id) for bot in store.bots.all() if bot.suspension]
        for seeds, deals in stage.items():
            played = store.games.whole_deals(lineups[seeds], deals)
            for verdicts, count in Counter(played.values()).items():
                contest.add(seeds, verdicts, count)
        contest.look(record.suspended)
        places = [_place(store, contest, ids, seed) for seed in contest.order]
        record.stages.append(RoundRobinStage(store.games.count(), places))
        if contest.deals or record.suspended:
            record.winner, record.clear = contest.order[0], contest.clear
            record.circular = contest.circular
        if monotonic() > until:
            break


def _place(store: Store, contest: Contest, ids: BotIds, seed: int) -> StagePlace:
    leader = contest.order[0]
    against = score(contest.outcomes.get((seed, leader), {}))
    first = next(store.games.select(Selection({ids[seed]}, {ids[leader]})), None)
    return StagePlace(
        bot=seed,
        still_in=seed in contest.order[: contest.left],
        deals=contest.deals[seed],
        against_leader=astuple(against) if against else None,
        beaten_by_leader=(leader, seed) in contest.beaten,
        replay=first.id if first else None,
    )


def contest_stages(
    contest: Contest, seats: int, first_deals: int, games: int
) -> Iterator[dict[BotIds, range]]:
    """Each stage's deals, by lineup. Have `contest` look at them before asking for the next."""
    dealt: Counter[BotIds] = Counter()
    depth = 0
    while pairs := contest.wanted():
        deals = max(first_deals, int(_GROWTH * depth))
        while (cost := seats * sum((plan := _plan(contest, pairs, seats, deals)).values())) > games:
            if not (deals := min(deals - 1, deals * games // cost)):
                return
        yield {bots: range(dealt[bots], dealt[bots] + more) for bots, more in plan.items()}
        dealt.update(plan)
        games, depth = games - cost, depth + deals


def _plan(
    contest: Contest, pairs: list[tuple[int, int]], seats: int, deals: int
) -> dict[BotIds, int]:
    if seats == 2:
        return {tuple(sorted(pair)): deals for pair in pairs}
    # The best of those that are out fill any empty seats.
    bots = {bot for pair in pairs for bot in pair}
    fillers = [bot for bot in contest.order if bot not in bots][: max(0, seats - len(bots))]
    return seating.plan(sorted([*bots, *fillers]), seats, deals, {})
