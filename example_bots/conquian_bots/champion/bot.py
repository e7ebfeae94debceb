"""Learn what a position is worth: a network trained by self-play scores each `classic` move.

`training/train.py` makes the weights. The network's code is shared with `conquian review`, which
is why it comes from the SDK. For `rummy` there are rules of thumb instead.
"""

from pathlib import Path

from conquian import Bot, Move, View
from conquian.valuation.network import Network

from .rummy import prospects

# Loaded once, at start-up, where no game's clock pays for it.
NETWORK = Network.load(Path(__file__).with_name("weights.npz"))


class Champion(Bot):
    def choose(self, view: View) -> Move:
        scores = NETWORK.estimates(view) if view.rules.name == "classic" else prospects(view)
        return view.moves[scores.index(max(scores))]
