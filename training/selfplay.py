"""Rounds played by the network, turned into pairs of moves to learn from.

Every seat plays its best move, so the scores that are learnt are those of good play. A choice may
also start a side round with a rival move, which is followed to the mover's next choice. The two
share their hidden cards, so some of the luck cancels from the gap between them.
"""

from typing import NamedTuple

import numpy as np
from learner import Floats, Pairs
from numpy.typing import NDArray

from conquian.rl import Afterstates, Batch, ValueNetwork

Indexes = NDArray[np.intp]

MAIN = -1  # in place of the seat that started a side round


class Step(NamedTuple):
    """One batch. The next has the rounds that go on, and after them the new side rounds."""

    seats: Indexes  # by round
    estimates: Floats  # by round, of its best move; NaN if it is over
    scores: Floats  # by round and seat; NaN unless it is over
    continued: Indexes  # the rounds that go on
    learnt: Indexes  # those that give a pair, as places among `continued`
    branched: NDArray[np.bool_]  # by pair, whether it started a side round


def play_rounds(
    batch: Batch,
    network: ValueNetwork,
    horizon: float,
    branching: float,
    rng: np.random.Generator,
    frozen: ValueNetwork | None = None,
) -> Pairs:
    """`horizon` is TD's lambda, and `branching` the chance of a side round. Without one, the best
    move is paired with itself. With `frozen`, the network has one seat and that has the rest.
    """
    steps, cards, counts = [], [], []
    own_seats = rng.integers(batch.rules.players, size=len(batch))
    starters = np.full(len(batch), MAIN)
    while len(batch):
        rows, waiting = batch.afterstates(), np.flatnonzero(~batch.over)
        learning = (batch.seats == own_seats) | (frozen is None)
        values = _values(rows, learning[batch.owners], network, frozen)
        best = batch.best(values)
        estimates = np.full(len(batch), np.nan, np.float32)
        estimates[waiting] = values[best]

        pairs = np.stack([best, _rivals(batch, values, best, rng)], 1)
        goes_on = (starters != batch.seats)[waiting]
        learnt = (learning & (starters == MAIN))[waiting] & np.isnan(rows.settled[pairs]).all(1)
        branches = learnt & (rng.random(len(best)) < branching)
        pairs[~branches, 1] = best[~branches]
        cards.append(rows.cards[pairs[learnt]])
        counts.append(rows.counts[pairs[learnt]])
        kept = waiting[goes_on], np.flatnonzero(learnt[goes_on]), branches[learnt]
        steps.append(Step(batch.seats, estimates, batch.scores, *kept))

        played = np.concatenate([best[goes_on], pairs[branches, 1]])
        own_seats = own_seats[batch.owners[played]]
        starters = np.concatenate([starters[waiting[goes_on]], batch.seats[waiting[branches]]])
        batch = batch.play(played)
    return Pairs(np.concatenate(cards), np.concatenate(counts), _targets(steps, horizon))


def _values(
    rows: Afterstates, own: NDArray[np.bool_], network: ValueNetwork, frozen: ValueNetwork | None
) -> Floats:
    if frozen is None:
        return network.values(rows)
    values = np.empty(len(own), np.float32)
    for player, some in ((network, own), (frozen, ~own)):
        values[some] = player.values(Afterstates._make(part[some] for part in rows))
    return values


def _rivals(batch: Batch, values: Floats, best: Indexes, rng: np.random.Generator) -> Indexes:
    """Mostly a move close to the best; sometimes any move, since the coach rates them all."""
    spread = rng.choice([0.03, 0.1, 0.1, 3], len(batch))[batch.owners]
    noisy = values + spread * rng.random(len(values))
    noisy[best] = -1
    return batch.best(noisy)


def _targets(steps: list[Step], horizon: float) -> Floats:
    """Work back from the results. The best move's target is its seat's return in TD(lambda).

    The rival's is that, plus how much better than the best it looked at the seat's next choice.
    """
    found = []
    returns = next_estimates = steps[0].scores[:0]  # by round and seat, of the step after
    for step in reversed(steps):
        seats = step.seats[step.continued[step.learnt]]
        rivals = step.learnt.copy()
        rivals[step.branched] = len(step.continued) + np.arange(step.branched.sum())
        gaps = next_estimates[rivals, seats] - next_estimates[step.learnt, seats]
        found.append(returns[step.learnt, seats, None] + np.stack([0 * gaps, gaps], 1))

        returns, next_estimates = _carried_back(step, returns), _carried_back(step, next_estimates)
        waiting = np.flatnonzero(~np.isnan(step.estimates))
        movers, estimates = (waiting, step.seats[waiting]), step.estimates[waiting]
        returns[movers] = estimates + horizon * (returns[movers] - estimates)
        next_estimates[movers] = estimates
    return np.concatenate(found[::-1])


def _carried_back(step: Step, later: Floats) -> Floats:
    now = step.scores.copy()
    now[step.continued] = later[: len(step.continued)]
    return now
