"""Put down as many cards as possible, now, with no thought for the discard."""

from conquian import Bot, Move, View


class Greedy(Bot):
    def choose(self, view: View) -> Move:
        return max(view.moves, key=lambda move: len(move.meld))
