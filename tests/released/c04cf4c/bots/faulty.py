from conquian import Bot


class Faulty(Bot):
    def choose(self, view):
        print("holding", view.hand)
        if self.rng.random() < 0.05:
            raise KeyError("unlucky")
        return max(view.moves, key=lambda move: len(move.meld))
