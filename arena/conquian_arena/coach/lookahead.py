"""A second opinion on two moves: deal the hidden cards at random, and play on after each."""

from random import Random

import numpy as np

from conquian import Move, View
from conquian.rl import Batch, ValueNetwork


def differences(
    network: ValueNetwork, view: View, one: Move, other: Move, worlds: int, rng: Random
) -> list[float]:
    """How much better `one` turned out than `other`, in each of `worlds` samples."""
    samples = [view.sample(rng, heed_passes=True) for _ in range(worlds)]
    batch = Batch(sample.play(move) for sample in samples for move in (one, other))
    scores = _play_on(network, batch, view.seat)
    return [a - b for a, b in zip(scores[::2], scores[1::2], strict=True)]


def _play_on(network: ValueNetwork, batch: Batch, seat: int) -> list[float]:
    """`seat`'s score in each round: the result, or else the estimate at its next choice.

    Stopping there leaves out the luck of the rest of the round, so few samples are needed.
    """
    scores, places = np.empty(len(batch)), np.arange(len(batch))
    while len(batch):
        scores[places[batch.over]] = batch.scores[batch.over, seat]
        values = network.values(batch.afterstates())
        best = batch.best(values)
        places, own = places[~batch.over], batch.seats[~batch.over] == seat
        scores[places[own]] = values[best[own]]
        places, batch = places[~own], batch.play(best[~own])
    return list(map(float, scores))
