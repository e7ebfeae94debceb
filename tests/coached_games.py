"""Records of games played in process, for the coach to review."""

import random

from conquian import Cards, Rules, play
from conquian_arena.records.games import GameRecord, RoundRecord


def recorded(*bots, seed, rules=None):
    """A game between `bots`, as the arena would store it."""
    rules, rng = rules or Rules.classic(), random.Random(seed)
    packs = [tuple(rng.sample(list(Cards.ALL), 40)) for _ in range(rules.max_rounds)]
    played = play(*bots, rules=rules, packs=packs, seed=seed)
    names = tuple(bot.__name__.lower() for bot in bots)
    rounds = tuple(
        RoundRecord(pack, tuple(e.move for e in end.view(0).history if e.move), end.outcome.points)
        for pack, end in zip(packs, played.rounds)
    )
    return GameRecord(
        f"{seed:016x}", "0", rules, names, (1,) * len(bots), rounds, played.winner, None
    )
