"""Records of games played in process, for the coach to review."""

import random

from conquian import Cards, Rules, play
from conquian_arena.records.games import Game, Round


def recorded(*bots, seed, rules=None):
    """One round between `bots`, as the arena would store it."""
    rules = rules or Rules.classic()
    pack = tuple(random.Random(seed).sample(list(Cards.ALL), 40))
    played = play(*bots, rules=rules, packs=[pack], seed=seed)
    moves = tuple(event.move for event in played.rounds[0].view(0).history if event.move)
    names = tuple(bot.__name__.lower() for bot in bots)
    rounds = (Round(pack, moves, played.totals),)
    return Game(f"{seed:016x}", "0", rules, names, (1,) * len(bots), rounds, played.winner, None)
