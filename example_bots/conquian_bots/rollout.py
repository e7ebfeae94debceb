"""Try it and see: deal the hidden cards at random, and play each move to the end."""

from random import Random

from conquian import Bot, Move, View

# Counts and not times, so that a game repeats.
STAGES = 3  # after each, the worse half of the moves drop out
PLAYOUTS = 400  # in each stage, shared between the moves that are left
SHORTLIST = 32  # a rummy position can have hundreds of moves


class Rollout(Bot):
    def choose(self, view: View) -> Move:
        moves = sorted(view.moves, key=lambda move: -len(move.meld))[:SHORTLIST]
        totals = dict.fromkeys(moves, 0.0)
        for _ in range(STAGES):
            n = PLAYOUTS // len(moves)
            seed = self.rng.random()  # every move meets the same deals, so that luck cancels
            for move in moves:
                totals[move] += n * view.playouts(
                    move, n, Random(seed), policy="counter", heed_passes=True
                )
            moves.sort(key=lambda move: -totals[move])
            del moves[max(2, len(moves) // 2) :]
        return moves[0]
