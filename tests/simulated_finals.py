"""Finals between bots that play no cards: each pairing has a given expected score."""

from itertools import product

import numpy as np

from conquian_arena.finals.round_robin import Contest, contest_stages
from conquian_arena.records.totals import Verdict

DRAWN = 0.2
# By rotation: the lineup's first bot wins, draws or loses.
_DEALS = list(product(*[(Verdict(s), Verdict(None), Verdict(1 - s)) for s in (0, 1)]))


def chances(score):
    """Of winning, drawing and losing a game."""
    return np.stack([score - DRAWN / 2, np.full_like(score, DRAWN), 1 - score - DRAWN / 2], -1)


def scores_of(strengths):
    return np.clip(0.5 + strengths[:, None] - strengths, DRAWN / 2, 1 - DRAWN / 2)


def circle(bots, edge):
    """Rock, paper, scissors: each of three kinds beats the next."""
    kinds = np.arange(bots) % 3
    return 0.5 + edge * np.array([0, 1, -1])[(kinds - kinds[:, None]) % 3]


def final(scores, bots, games, rng):
    """The finished contest, and the games that it took."""
    contest, played, odds = Contest(bots, seats=2), 0, chances(scores).clip(0, 1)
    for stage in contest_stages(contest, 2, 20, games):
        for lineup, deals in stage.items():
            counts = rng.multinomial(len(deals), np.outer(odds[lineup], odds[lineup]).ravel())
            for verdicts, count in zip(_DEALS, counts.tolist()):
                contest.add(lineup, verdicts, count)
            played += 2 * len(deals)
        contest.look()
    return contest, played


def round_robin(scores, deals, rng):
    """The bots by their points, best first."""
    games = rng.multinomial(2 * deals, chances(scores).clip(0, 1))
    lead = np.triu(games[..., 0] - games[..., 2], 1)
    return np.argsort(lead.sum(axis=0) - lead.sum(axis=1)).tolist()
