"""Gradient descent for the network, in NumPy alone."""

from collections.abc import Sequence

import numpy as np

from conquian.valuation.features import NUMBERS, PLANES, Floats
from conquian.valuation.goals import Masks
from conquian.valuation.network import Network

DECAY = 0.05


def untrained(widths: Sequence[int], rng: np.random.Generator) -> Network:
    """A network with random weights, whose hidden layers have these widths."""
    inputs = [10 * PLANES, widths[0] + NUMBERS, *widths[1:]]
    layers = []
    for rows, columns in zip(inputs, [*widths, 1], strict=True):
        weights = rng.normal(0, rows**-0.5, (rows, columns))
        layers.append(np.vstack([weights, np.zeros(columns)]).astype(np.float32))
    return Network(layers)


def gradients(
    network: Network, planes: Masks, numbers: Floats, targets: Floats, mirror: bool
) -> list[Floats]:
    """The slope of the mean cross-entropy with respect to each layer."""
    cards, suits, *inputs, scores = network.forward(planes, numbers, mirror)
    slope = ((scores - targets) / len(targets))[:, None]
    found = []
    for layer, values in zip(network.layers[:0:-1], inputs[::-1], strict=True):
        found.append(np.vstack([values.T @ slope, slope.sum(0)]))
        slope = (slope @ layer[:-1].T) * (values > 0)
    slope = np.tile(slope[:, : suits.shape[1]], (4, 1)) * (suits > 0)
    found.append(np.vstack([cards.T @ slope, slope.sum(0)]))
    return found[::-1]


class Adam:
    """The Adam optimiser, with decoupled weight decay."""

    def __init__(self, network: Network) -> None:
        self._layers = network.layers
        self._means = [np.zeros_like(layer) for layer in network.layers]
        self._squares = [np.zeros_like(layer) for layer in network.layers]
        self._steps = 0

    def step(self, slopes: Sequence[Floats], rate: float) -> None:
        self._steps += 1
        unbiased = (1 - 0.995**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for layer, slope, mean, square in zip(
            self._layers, slopes, self._means, self._squares, strict=True
        ):
            # The tiny terms keep idle weights clear of subnormal floats, which are very slow.
            mean += 0.1 * (slope + 1e-20 - mean)
            square += 0.005 * (slope * slope + 1e-16 - square)
            layer *= 1 - rate * DECAY
            layer -= rate * unbiased * mean / np.sqrt(square)
