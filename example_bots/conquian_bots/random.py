"""The smallest bot there is. Every other bot should beat it."""

from conquian import Bot, Move, View


class Random(Bot):
    def choose(self, view: View) -> Move:
        return self.rng.choice(view.moves)
