from conquian import Bot


class Melder(Bot):
    def choose(self, view):
        return max(view.moves, key=lambda move: len(move.meld))
