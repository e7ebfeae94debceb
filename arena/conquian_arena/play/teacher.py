"""The opponent and the deal of a beginner's first game."""

from conquian import Bot, Move, View

NAME = "teacher"
# Found by search: in `classic`, a person who follows the hints meets every lesson on this deal.
FIRST_DEAL = "first-1548"


class Teacher(Bot):
    """Plays so that forcing comes up both ways, which it never does against `greedy`."""

    def choose(self, view: View) -> Move:
        if Move.FORCE in view.moves:
            return Move.FORCE
        if Move.PASS in view.moves and view.offer in view.rules.outs((), view.table):
            return Move.PASS  # so that the person may force it
        return max(view.moves, key=lambda move: len(move.meld))
