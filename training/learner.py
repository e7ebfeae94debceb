"""Gradient descent for a `ValueNetwork`, in NumPy alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conquian import Rules
from conquian.rl import Batch, ValueNetwork

Floats = NDArray[np.float32]

CONTRAST = 1.5  # how much more an error in the gap between two moves counts than one in a score
DECAY = 0.003
LAST_LAYER = 0.2  # its rate, as a part of the others'


class Pairs(NamedTuple):
    """Two moves from each position: their afterstates, and the score that each should get."""

    cards: NDArray[np.uint8]
    counts: NDArray[np.uint8]
    targets: Floats


def untrained(widths: Sequence[int], rng: np.random.Generator) -> ValueNetwork:
    """A network with random weights, whose hidden layers have these widths."""
    cards, counts, _ = Batch.deal(Rules.classic(), 1, seed=0).afterstates()
    inputs = [cards.shape[2] * cards.shape[3], widths[0] + counts.shape[1], *widths[1:]]
    layers = []
    for rows, columns in zip(inputs, [*widths, 1], strict=True):
        weights = rng.normal(0, rows**-0.5, (rows, columns))
        layers.append(np.vstack([weights, np.zeros(columns)]).astype(np.float32))
    layers[0] *= 0.3  # four suits are added up
    return ValueNetwork(layers)


def gradients(network: ValueNetwork, pairs: Pairs) -> list[Floats]:
    """By layer, of the mean cross-entropy, with each error pushed away from its partner's."""
    cards, counts = (part.reshape(-1, *part.shape[2:]) for part in (pairs.cards, pairs.counts))
    by_suit, suits, *inputs, scores = network.forward(cards, counts)
    errors = scores.reshape(-1, 2) - pairs.targets
    errors += CONTRAST * (errors - errors[:, ::-1])
    slope = errors.reshape(-1, 1) / len(scores)
    found = []
    for layer, values in zip(network.layers[:0:-1], inputs[::-1], strict=True):
        found.append(np.vstack([values.T @ slope, slope.sum(0)]))
        wanted = suits.shape[1] if values is inputs[0] else len(layer) - 1  # counts have no slope
        slope = np.dot(slope, layer[:wanted].T)
        slope *= values[:, :wanted] > 0
    slope = np.tile(slope, (4, 1))
    slope *= suits > 0
    found.append(np.vstack([by_suit.T @ slope, slope.sum(0)]))
    return found[::-1]


class Muon:
    """Momentum, with each layer's step made equally long in every direction.

    The counts are strongly correlated, and Adam is slow to learn from their small differences.
    """

    def __init__(self, network: ValueNetwork) -> None:
        self._layers = network.layers
        self._momenta = [np.zeros_like(layer) for layer in network.layers]

    def step(self, slopes: Sequence[Floats], rate: float) -> None:
        for layer, slope, momentum in zip(self._layers, slopes, self._momenta, strict=True):
            momentum *= 0.9
            momentum += slope + 1e-12  # or an unused weight's would become subnormal, which is slow
            own_rate = rate * (LAST_LAYER if layer is self._layers[-1] else 1)
            layer *= 1 - own_rate * DECAY
            layer -= own_rate * _orthogonal(slope + 0.9 * momentum)


def _orthogonal(matrix: Floats) -> Floats:
    """Bring every singular value near 1, by the Newton-Schulz iteration that Muon specifies."""
    matrix = matrix / np.linalg.norm(matrix)
    for _ in range(5):
        square = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * square @ square - 4.775 * square)
    return matrix
