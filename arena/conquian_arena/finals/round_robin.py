"""A final in which every finalist plays every other, until it is clearly out.

A winner is clear only if it has clearly beaten every other finalist, head to head. Each such claim
is a bet against an even score, which stays fair however often it is looked at (Ville's
inequality). A wrong winner needs one lucky bet by one of the finalists, so the bar rises with their
number. Who gets the games does not affect that guarantee.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import astuple
from itertools import combinations
from math import inf
from time import monotonic

import numpy as np

from conquian_arena.errors import log
from conquian_arena.finals.record import FinalRecord, RoundRobinStage, StagePlace
from conquian_arena.ranking.pairings import Pair, deal_points
from conquian_arena.ranking.score import score
from conquian_arena.records.totals import BotIds, Verdict
from conquian_arena.reports.words import duration
from conquian_arena.scheduling import seating
from conquian_arena.scheduling.staged import Wanted
from conquian_arena.store import Selection, Store

_GROWTH = 0.3  # each stage adds this share of the deals so far
ERROR_RATE = 0.05
_BETS = 0.9 * 0.6 ** np.arange(8)  # shares of its purse; large ones suit a large gap
_OUT = 2.5  # standard errors behind the leader
_SLOW = 0.1  # seconds of thinking in a game
_HEAD_START = 25  # first stages' worth of deals, that quick bots may play before slow ones join
_PRIOR_DEALS = 0.01  # even deals between every two bots, so that the fit is always defined


class Contest:
    """The evidence so far: who is out, who should play next, and who has won."""

    def __init__(self, bots: Sequence[int], seats: int) -> None:
        """`bots` are in order of seeding, which breaks ties."""
        self.bots = list(bots)
        self.outcomes: defaultdict[Pair, Counter[tuple[float, int]]] = defaultdict(Counter)
        self.deals: Counter[int] = Counter()  # by bot
        self.beaten: set[Pair] = set()  # the first has clearly beaten the second
        self.order = list(bots)  # those still in and then those that are out, each best first
        self.left = len(bots)  # how many are still in
        self._seats = seats
        self._bar = len(bots) / ERROR_RATE
        self._suspended: set[int] = set()

    def add(self, lineup: BotIds, verdicts: tuple[Verdict, ...], deals: int = 1) -> None:
        self.deals.update(dict.fromkeys(lineup, deals))
        for (a, b), outcome in deal_points(verdicts).items():
            self.outcomes[lineup[a], lineup[b]][outcome] += deals

    def look(self, suspended: Collection[int] = ()) -> None:
        """Weigh all that has been added. A suspended bot loses to all the others."""
        self._suspended = set(suspended)
        playing = [bot for bot in self.bots if bot not in suspended]
        self.beaten |= {pair for pair in self.outcomes if self._purse(pair) >= self._bar}
        self.beaten = {(a, b) for a, b in self.beaten if a in playing}
        self.beaten |= {(a, b) for a in playing for b in suspended}
        strength, doubt = self._fit()
        ranked = sorted(self.bots, key=lambda bot: (bot in suspended, -round(strength[bot], 9)))
        losers = {loser for _, loser in self.beaten}
        leader = next((bot for bot in ranked if bot not in losers), ranked[0])
        still_in = [
            bot
            for bot in ranked
            if bot == leader
            or (bot not in losers and strength[leader] - strength[bot] < _OUT * doubt[leader, bot])
        ]
        self.order = still_in + [bot for bot in ranked if bot not in still_in]
        self.left = len(still_in)

    @property
    def circular(self) -> bool:
        """Every bot has been clearly beaten by another, so none can be the clear winner."""
        return {loser for _, loser in self.beaten} == set(self.bots)

    @property
    def unbeaten_by_leader(self) -> list[int]:
        return [bot for bot in self.order[1:] if (self.order[0], bot) not in self.beaten]

    @property
    def clear(self) -> bool:
        return not self.unbeaten_by_leader and not self.circular

    def wanted(self) -> list[Pair]:
        """The pairs that should play more. A lone leader has yet to beat some that are out."""
        if self.circular or len(self.bots) - len(self._suspended) < self._seats:
            return []
        if self.left > 1:
            return list(combinations(self.order[: self.left], 2))
        return [(self.order[0], bot) for bot in self.unbeaten_by_leader]

    def _purse(self, pair: Pair) -> float:
        """What a unit has grown to, if it was bet on the first bot in every deal."""
        outcomes = self.outcomes[pair]
        gains = np.array([(2 * won - stake) / self._seats for won, stake in outcomes])
        logs = np.log1p(np.outer(_BETS, gains)) @ np.array(list(outcomes.values()))
        return float(np.exp(np.minimum(logs, 100)).mean())

    def _fit(self) -> tuple[dict[int, float], dict[Pair, float]]:
        """Strengths whose differences best match the scores, and those differences' errors."""
        size, place = len(self.bots), {bot: index for index, bot in enumerate(self.bots)}
        weights, leads = np.full((size, size), _PRIOR_DEALS * self._seats), np.zeros(size)
        scatter, at_stake = 2.0, 2.0  # as if each bot had swept a deal
        for (a, b), outcomes in self.outcomes.items():
            if self._suspended.isdisjoint((a, b)):
                for (won, stake), deals in outcomes.items():
                    weights[place[a], place[b]] += stake * deals
                    leads[place[a]] += (won - stake / 2) * deals
                    scatter += (won - stake / 2) ** 2 * deals
                    at_stake += stake * deals
        inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
        own = np.diag(inverse)
        variance = np.maximum(own[:, None] + own - 2 * inverse, 0) * scatter / at_stake
        errors = {(a, b): variance[i, j] ** 0.5 for a, i in place.items() for b, j in place.items()}
        return dict(zip(self.bots, inverse @ leads, strict=True)), errors


def round_robin_stages(
    store: Store, record: FinalRecord, ids: BotIds, first_deals: int, seconds: float
) -> Iterator[Wanted]:
    """Yield the stages in order, and update `record`. `ids` are the finalists, by seed."""
    seats, until = store.facts.rules().players, monotonic() + seconds
    contest = Contest(range(len(ids)), seats)
    record.stages, record.ran_out = [], None
    if record.slow is None:
        first_stage = next(contest_stages(contest, seats, first_deals, record.budget), {})
        yield _one_deal_each([tuple(ids[seed] for seed in seeds) for seeds in first_stage], until)
        record.slow = _slow_bots(store, ids)
    for stage in contest_stages(contest, seats, first_deals, record.budget, record.slow):
        lineups = {seeds: tuple(ids[seed] for seed in seeds) for seeds in stage}
        later = [ids[seed] for seed in contest.order[: contest.left]]
        yield Wanted({lineups[seeds]: deals for seeds, deals in stage.items()}, until, later)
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
            record.ran_out = seconds
            break


def _one_deal_each(lineups: list[BotIds], until: float) -> Wanted:
    """The first deal of as few of these lineups as will time every bot."""
    chosen: list[BotIds] = []
    seated: set[int] = set()
    while lineups and not seated.issuperset(
        lineup := max(lineups, key=lambda bots: len(set(bots) - seated))
    ):
        chosen.append(lineup)
        seated.update(lineup)
    return Wanted(dict.fromkeys(chosen, range(1)), until)


def _slow_bots(store: Store, ids: BotIds) -> list[int]:
    """The seeds of those that have been timed as slow."""
    usage, slow = store.bots.usage(), []
    for bot in store.bots.all():
        games = store.games.count(Selection({bot.id}))
        if games and (seconds := usage[bot.id].seconds / games) > _SLOW:
            pace = duration(seconds)
            log.info("%s is slow, at %s a game. Any quick pairings go first.", bot.name, pace)
            slow.append(ids.index(bot.id))
    return slow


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
    contest: Contest, seats: int, first_deals: int, games: int, slow: Collection[int] = ()
) -> Iterator[dict[BotIds, range]]:
    """Each stage's deals, by lineup. Have `contest` look at them before asking for the next.

    The quick bots first play each other, on up to half of the budget. They then do not wait for
    the `slow` ones, which need not meet those that are out by the time they join.
    """
    dealt: Counter[BotIds] = Counter()
    phases: list[tuple[Collection[int], int, float]] = [((), games, inf)]
    if slow and len(contest.bots) - len(slow) >= seats:
        phases.insert(0, (slow, games // 2, _HEAD_START * first_deals))
    for without, budget, most_deals in phases:
        depth = 0
        while depth < most_deals:
            deals, left = max(first_deals, int(_GROWTH * depth)), budget - seats * dealt.total()
            plan, deals = _affordable_plan(contest, without, seats, deals, left)
            if not plan:
                break
            yield {bots: range(dealt[bots], dealt[bots] + more) for bots, more in plan.items()}
            dealt.update(plan)
            depth += deals


def _affordable_plan(
    contest: Contest, without: Collection[int], seats: int, deals: int, games: int
) -> tuple[dict[BotIds, int], int]:
    """The next stage, and its deals for each pair: up to `deals`, as far as `games` allow."""
    pairs = [pair for pair in contest.wanted() if set(pair).isdisjoint(without)]
    order = [bot for bot in contest.order if bot not in without]
    while pairs and deals:
        plan = _plan(order, pairs, seats, deals)
        if (cost := seats * sum(plan.values())) <= games:
            return plan, deals
        deals = min(deals - 1, deals * games // cost)
    return {}, 0


def _plan(order: list[int], pairs: list[Pair], seats: int, deals: int) -> dict[BotIds, int]:
    if seats == 2:
        return {tuple(sorted(pair)): deals for pair in pairs}
    # The best of those that are out fill any empty seats.
    bots = {bot for pair in pairs for bot in pair}
    fillers = [bot for bot in order if bot not in bots][: max(0, seats - len(bots))]
    return seating.plan(sorted([*bots, *fillers]), seats, deals, {})
