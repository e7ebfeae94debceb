"""A small neural network from a move's afterstate to its player's expected score in the round."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from conquian.errors import ConquianError
from conquian.rl.batch import Afterstates, Floats, afterstates
from conquian.rl.observations import ENCODING_VERSION
from conquian.rules import Rules, rule_set
from conquian.view import View

_ROWS = 256  # at a time, so that the work stays in the processor's cache


class ValueNetwork:
    """The first layer reads one suit at a time and the four results are added, so the network
    cannot tell suits apart. The second also reads the logarithms of the counts.
    """

    def __init__(self, layers: Sequence[Floats]) -> None:
        """Each layer is a matrix of weights with the biases as its last row."""
        self.layers = list(layers)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> ValueNetwork:
        try:
            with np.load(path) as stored:
                version = int(stored["encoding"])
                layers = [stored[f"arr_{index}"] for index in range(len(stored.files) - 1)]
        except (KeyError, ValueError, TypeError, EOFError, BadZipFile):
            raise ConquianError(f"{path} was not written by ValueNetwork.save.") from None
        if version != ENCODING_VERSION:
            raise ConquianError(
                f"{path} was trained on version {version} of the encoding, and this release has "
                f"version {ENCODING_VERSION}. Upgrade conquian-arena."
            )
        return cls([layer.astype(np.float32) for layer in layers])

    def save(self, path: str | PathLike[str]) -> None:
        """The weights are kept to 16 bits."""
        with open(path, "wb") as file:
            halves = [layer.astype(np.float16) for layer in self.layers]
            np.savez(file, *halves, encoding=ENCODING_VERSION)

    def estimates(self, view: View) -> list[float]:
        """The expected score after each of `view.moves`."""
        # Rounded, so that moves which differ only by suit tie.
        values = self.steady_values(afterstates(view), view.rules)
        return [round(value, 5) for value in values.tolist()]

    def steady_values(self, rows: Afterstates, rules: Rules) -> Floats:
        """As `values`, with less noise where the rules are the same from king to ace.

        A position and its mirror image then have one value, and give two estimates of it.
        """
        if rule_set(rules).high_ace:
            return self.values(rows)
        return (self.values(rows) + self.values(rows._replace(cards=rows.cards[..., ::-1]))) / 2

    def values(self, rows: Afterstates) -> Floats:
        """The expected score of each row."""
        values = rows.settled.copy()
        for start in range(0, len(values), _ROWS):
            part = slice(start, start + _ROWS)
            values[part] = self.forward(rows.cards[part], rows.counts[part])[-1]
        return np.where(np.isnan(rows.settled), values, rows.settled)

    def forward(self, cards: NDArray[np.uint8], counts: NDArray[np.uint8]) -> list[Floats]:
        """The first layer's input and output, each later layer's input, and the scores."""
        first, *hidden, last = self.layers
        by_suit = cards.swapaxes(0, 1).astype(np.float32, order="C").reshape(-1, len(first) - 1)
        suits = _rectified(by_suit, first)
        logs = np.log(counts + np.float32(1))
        logs -= 1  # nearer to zero on average, which speeds learning
        values = [by_suit, suits, np.hstack([suits.reshape(4, len(cards), -1).sum(0), logs])]
        for layer in hidden:
            values.append(_rectified(values[-1], layer))
        odds = values[-1] @ last[:-1, 0] + last[-1, 0]
        return [*values, (1 + np.tanh(odds / 2)) / 2]


def _rectified(values: Floats, layer: Floats) -> Floats:
    result: Floats = values @ layer[:-1]
    result += layer[-1]
    np.maximum(result, 0, out=result)
    return result
