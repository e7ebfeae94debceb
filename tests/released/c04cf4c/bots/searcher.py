import random

import numpy

from conquian import Bot


class Searcher(Bot):
    """Its games change if `sample`, `playout` or the seeding of any generator does."""

    def choose(self, view):
        if random.random() < 0.2:
            return view.moves[numpy.random.randint(len(view.moves))]
        moves = random.sample(view.moves, min(3, len(view.moves)))
        return max(moves, key=lambda move: self.wins(view, move) + random.random())

    def wins(self, view, move):
        outcomes = [
            view.sample(self.rng).play(move).playout(self.rng),
            view.sample(random).play(move).playout(random, lambda state: state.moves[-1]),
        ]
        return sum(outcome.winner == view.seat for outcome in outcomes)
