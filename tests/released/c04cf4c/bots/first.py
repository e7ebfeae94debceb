from conquian import Bot


class First(Bot):
    def choose(self, view):
        return view.moves[0]
