"""The rounds of a knockout: a seeded bracket, in which each tie is a match."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple

from conquian_arena.finals.record import FinalRecord, KnockoutRound, Tie
from conquian_arena.ranking.pairings import deal_points
from conquian_arena.ranking.score import Score, score
from conquian_arena.records.totals import BotIds
from conquian_arena.scheduling.staged import Wanted
from conquian_arena.store import Selection, Store

THIRD_PLACE = "Third place"
TIE_BREAK = (
    "A level tie plays as many deals again, and if it is still level the better seed goes through."
)
_NAMES = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}  # by the number of ties


def bracket(finalists: int) -> list[int | None]:
    """The seeds from top to bottom, so that the best meet last. Each None gives a bye."""
    order = [0]
    while len(order) < finalists:
        order = [seed for top in order for seed in (top, 2 * len(order) - 1 - top)]
    return [seed if seed < finalists else None for seed in order]


def knockout_stages(store: Store, record: FinalRecord, ids: BotIds, deals: int) -> Iterator[Wanted]:
    """Yield the stages in order, and update `record`. `ids` are the finalists, by seed."""
    record.rounds = []
    left = bracket(len(ids))
    while len(left) > 1:
        ties = [_tie(*left[at : at + 2]) for at in range(0, len(left), 2)]
        rounds = [KnockoutRound(_NAMES.get(len(ties), f"Round of {len(left)}"), ties)]
        if len(ties) == 1 and record.rounds:
            losers = [t.second if t.winner == t.first else t.first for t in record.rounds[-1].ties]
            rounds.insert(0, KnockoutRound(THIRD_PLACE, [_tie(*losers)]))
        record.rounds += rounds
        yield from _settle(store, [tie for each in rounds for tie in each.ties], ids, deals)
        record.suspended = [ids.index(bot.id) for bot in store.bots.all() if bot.suspension]
        left = [tie.winner for tie in ties]
    record.winner = left[0]
    won = [tie for each in record.rounds for tie in each.ties if tie.winner == left[0]]
    record.clear = all(is_clear(tie) for tie in won if tie.settled_by != "bye")


def is_clear(tie: Tie) -> bool:
    """Its winner is ahead by more than luck would explain."""
    return tie.settled_by == "score" and tie.score is not None and Score(*tie.score).clear


def _tie(one: int | None, other: int | None) -> Tie:
    if one is None or other is None:
        seed = other if one is None else one
        return Tie(seed, None, winner=seed, settled_by="bye")
    return Tie(min(one, other), max(one, other))


def _settle(store: Store, ties: list[Tie], ids: BotIds, deals: int) -> Iterator[Wanted]:
    """Yield the stages that give each tie a winner, by the rule of `TIE_BREAK`."""
    for length, how in ((deals, "score"), (2 * deals, "extra deals")):
        open_ties = {
            (ids[tie.first], ids[tie.second]): tie
            for tie in ties
            if tie.winner is None and tie.first is not None and tie.second is not None
        }
        yield Wanted(dict.fromkeys(open_ties, range(length)))
        suspended = {bot.id for bot in store.bots.all() if bot.suspension}
        for lineup, tie in open_ties.items():
            _count(store, tie, lineup, length)
            lead = tie.games.count("w") - tie.games.count("l")
            if (lineup[0] in suspended) != (lineup[1] in suspended):
                tie.winner = tie.second if lineup[0] in suspended else tie.first
                tie.settled_by = "suspension"
            elif lead:
                tie.winner, tie.settled_by = tie.first if lead > 0 else tie.second, how
    for tie in ties:
        if tie.winner is None:
            tie.winner, tie.settled_by = tie.first, "seeding"


def _count(store: Store, tie: Tie, lineup: BotIds, length: int) -> None:
    deals = store.games.whole_deals(lineup, range(length)).values()
    # In the second rotation the first bot has seat 1.
    tie.games = "".join(v.result_for(seat)[0] for each in deals for seat, v in enumerate(each))
    result = score(Counter(deal_points(verdicts)[0, 1] for verdicts in deals))
    first = next(store.games.select(Selection({lineup[0]}, {lineup[1]})), None)
    tie.deals, tie.score = len(deals), astuple(result) if result else None
    tie.replay = first.id if first else None
