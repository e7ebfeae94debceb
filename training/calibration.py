"""Makes a network's estimates agree with real results.

The best of several noisy estimates runs high, and learning from it passes that on. The remedy is a
straight line on the log-odds, which leaves the order of the moves as it was.
"""

from collections.abc import Iterable

import numpy as np
from learner import Floats

from conquian.rl import Batch, ValueNetwork


def calibrate(network: ValueNetwork, batches: Iterable[Batch]) -> None:
    estimates, results = np.hstack([estimates_and_results(network, batch) for batch in batches])
    uncertain = (estimates > 0.001) & (estimates < 0.999)
    estimates, results = estimates[uncertain], results[uncertain]
    inputs = np.stack([np.log(estimates / (1 - estimates)), np.ones(len(estimates))], 1)
    line = np.array([1.0, 0.0])
    for _ in range(8):  # logistic regression by Newton's method
        fitted = 1 / (1 + np.exp(-inputs @ line))
        curvature = inputs.T @ (inputs * (fitted * (1 - fitted))[:, None])
        line += np.linalg.solve(curvature, inputs.T @ (results - fitted))
    last = network.layers[-1]
    last *= line[0]
    last[-1] += line[1]


def estimates_and_results(network: ValueNetwork, batch: Batch) -> Floats:
    """Two rows: the estimate of each move that the network plays, and what its seat then scored."""
    scores, rounds = np.empty_like(batch.scores), np.arange(len(batch))
    moves = []
    while len(batch):
        scores[rounds[batch.over]] = batch.scores[batch.over]
        values = network.steady_values(batch.afterstates(), batch.rules)
        best, rounds = batch.best(values), rounds[~batch.over]
        moves.append((rounds, batch.seats[~batch.over], values[best]))
        batch = batch.play(best)
    rounds, seats, estimates = map(np.concatenate, zip(*moves, strict=True))
    return np.stack([estimates, scores[rounds, seats]])
