"""A small neural network from a move's features to its player's expected score.

The first layer reads one suit at a time and the four results are added, so the network cannot
tell suits apart. The rules also stay the same when the ranks are reversed, from king to ace. So a
position and its mirror image have the same value, and give two estimates of it.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from conquian.valuation.features import Choice, Features, Floats, describe
from conquian.valuation.goals import Masks, every_goal
from conquian.view import View

_RANKS_OF = (np.arange(1024)[:, None] >> np.arange(10) & 1).astype(np.float32)
_MIRRORED = _RANKS_OF[:, ::-1].copy()
_ROWS = 256  # at a time, so that the work stays in the processor's cache


class Network:
    def __init__(self, layers: Sequence[Floats]) -> None:
        """Each layer is a matrix of weights with the biases as its last row."""
        self.layers = list(layers)

    @classmethod
    def load(cls, path: Path) -> Network:
        every_goal()  # listed now, so that the first decision does not pay for it
        with np.load(path) as stored:
            return cls([stored[name].astype(np.float32) for name in stored.files])

    def estimates(self, view: View) -> list[float]:
        """The expected score of each of `view.moves`: a win is 1 and a draw is a half."""
        features = describe([Choice(view._sight, view._history, view._codes)])
        both = (self.scores(features) + self.scores(features, mirror=True)) / 2
        # Rounded, so that moves which differ only by suit tie exactly.
        return [round(score, 5) for score in both.tolist()]

    def scores(self, features: Features, mirror: bool = False) -> Floats:
        """The expected score of each row."""
        planes, numbers, settled = features
        parts = [
            self.forward(planes[row : row + _ROWS], numbers[row : row + _ROWS], mirror)[-1]
            for row in range(0, len(planes), _ROWS)
        ]
        return np.where(np.isnan(settled), np.concatenate(parts), settled)

    def forward(self, planes: Masks, numbers: Floats, mirror: bool) -> list[Floats]:
        """The input, the first layer's output by suit, each later layer's input, and the score."""
        first, *hidden, last = self.layers
        lanes = planes.view(np.uint16).reshape(len(planes), -1, 4).transpose(2, 0, 1)
        cards = (_MIRRORED if mirror else _RANKS_OF).take(lanes, axis=0)
        cards = cards.reshape(4 * len(planes), -1)
        suits = _rectified(cards, first)
        values = [cards, suits, np.hstack([suits.reshape(4, len(planes), -1).sum(0), numbers])]
        for layer in hidden:
            values.append(_rectified(values[-1], layer))
        odds = values[-1] @ last[:-1, 0] + last[-1, 0]
        return [*values, (1 + np.tanh(odds / 2)) / 2]


def _rectified(values: Floats, layer: Floats) -> Floats:
    result: Floats = values @ layer[:-1]
    result += layer[-1]
    np.maximum(result, 0, out=result)
    return result
