"""Learn what a position is worth: a network trained by self-play scores each legal move.

`training/train.py` makes the weights, one file for each game.
"""

from pathlib import Path

from conquian import Bot, Move, View
from conquian.rl import ValueNetwork

# Loaded once, at start-up, where no game's clock pays for it.
NETWORKS = {
    game: ValueNetwork.load(Path(__file__).with_name(f"{game}.npz"))
    for game in ("classic", "rummy")
}


class Champion(Bot):
    def choose(self, view: View) -> Move:
        scores = NETWORKS[view.rules.name].estimates(view)
        return view.moves[scores.index(max(scores))]
