"""The winning tables, and how near a player's cards are to them.

A goal is eleven cards that split into melds. Its distance is how many of them a player lacks.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conquian._engine import bits

Masks = NDArray[np.int64]

FARTHEST = 4  # goals beyond this are too many to list, and too far to matter


class Reach(NamedTuple):
    """The goals still open after each move: a row for a move, a column for a distance from 1."""

    goals: NDArray[np.intp]
    """How many there are."""
    steps: NDArray[np.float64]
    """How many of their missing cards could be taken now."""
    needed: Masks
    """The cards that any of them lacks."""


def near(table: int, held: int) -> Masks:
    """The goals that hold all of `table` and are within reach of `held`."""
    goals = _holding(table)
    return goals[np.flatnonzero(np.bitwise_count(goals & held) >= 11 - FARTHEST)]


def reach(
    nearby: Sequence[Masks],
    held: Masks,
    unseen: Masks,
    choice: NDArray[np.intp],
    table: Masks,
    thrown: Masks,
    outs: Masks,
) -> Reach:
    """Measure many moves at once.

    The first three arguments have an entry for each choice. The rest have one for each move: the
    choice that it belongs to, the table after it, the card that it gives up, and its outs.
    """
    goals = np.concatenate(nearby)
    owner = np.repeat(np.arange(len(nearby)), [len(some) for some in nearby])
    missing = goals & ~held[owner]
    alive = np.flatnonzero((missing & ~unseen[owner] == 0) & (missing != 0))
    alive = alive[np.lexsort((np.bitwise_count(missing[alive]), owner[alive]))]
    goals, missing = goals[alive], missing[alive]

    # Pair every move with every goal of its choice, and keep the pairs that agree.
    sizes = np.bincount(owner[alive], minlength=len(nearby))
    first, size = (np.cumsum(sizes) - sizes)[choice], sizes[choice]
    move = np.repeat(np.arange(len(choice)), size)
    goal = np.arange(len(move)) + np.repeat(first - (np.cumsum(size) - size), size)
    agree = np.flatnonzero(goals[goal] & np.repeat(table | thrown, size) == np.repeat(table, size))
    move, missing = move[agree], missing[goal[agree]]

    cell = move * FARTHEST + np.bitwise_count(missing) - 1
    cells = len(choice) * FARTHEST
    counts = np.bincount(cell, minlength=cells)
    steps = np.bincount(cell, np.bitwise_count(missing & outs[move]), cells).astype(np.float64)
    needed = np.zeros(cells, np.int64)
    needed[counts > 0] = np.bitwise_or.reduceat(missing, (np.cumsum(counts) - counts)[counts > 0])
    shape = (-1, FARTHEST)
    return Reach(counts.reshape(shape), steps.reshape(shape), needed.reshape(shape))


@lru_cache(maxsize=1 << 12)
def _holding(table: int) -> Masks:
    goals = every_goal()
    return goals[np.flatnonzero(goals & table == table)]


@cache
def every_goal() -> Masks:
    """Eleven cards always split as 3, 4 and 4 or as 3, 3 and 5: a longer run is two shorter."""
    threes, fours, fives = _melds(3), _melds(4), _melds(5)
    tables = [
        a[:, None, None] | b[:, None] | c
        for a, b, c in ((threes, fours, fours), (threes, threes, fives))
    ]
    return np.unique(np.concatenate([some[np.bitwise_count(some) == 11] for some in tables]))


def _melds(size: int) -> Masks:
    run = (1 << size) - 1
    runs = [run << 16 * suit + low for suit in range(4) for low in range(11 - size)]
    suits = [sum(some) for some in combinations(bits.each(bits.ACES), size)]
    return np.array(runs + [aces << rank for aces in suits for rank in range(10)], np.int64)
