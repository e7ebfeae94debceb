"""The position after each legal move, for one view or for many rounds at once."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from random import Random
from typing import NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conquian._engine.bits import each
from conquian._engine.chance import SplitMix
from conquian._engine.round import Round
from conquian._engine.sampling import Sampler
from conquian._native.afterstates import PLANES, ROW_BYTES, UNSETTLED, encode_moves, stake_of
from conquian._native.batches import deal_rounds, play_moves, survey
from conquian.errors import ConquianError
from conquian.rl.arguments import checked_rules, checked_view
from conquian.rules import Rules
from conquian.state import State
from conquian.view import View

Floats = NDArray[np.float32]
Indexes = NDArray[np.intp]


class Afterstates(NamedTuple):
    """A row for each legal move: what its player would know just after making it."""

    cards: NDArray[np.uint8]
    """Sets of cards as 0 and 1, by row, suit, plane and rank."""
    counts: NDArray[np.uint8]
    """By row, numbers that do not depend on which suit is which."""
    settled: Floats
    """The round's score where the move makes it certain, and otherwise NaN."""


def afterstates(view: View) -> Afterstates:
    """A row for each of `view.moves`, in their order."""
    checked_view(view)
    # The encoder ignores where the hidden cards lie, so any deal of them will do.
    round = Sampler(view.rules, view._sight, view._history).dealt(each(view._sight.unseen))
    return _encoded([round], [view._codes])


def round_scores(rules: Rules, points: ArrayLike) -> Floats:
    """From each seat's points in a round, its score from 0 to 1. The seats' scores add up to 1.

    The winner takes a part that grows with its points, and all the seats share the rest.
    """
    rules = checked_rules(rules)
    parts = np.minimum(np.asarray(points, np.float32) / stake_of(rules), 1)
    if parts.shape[-1:] != (rules.players,):
        raise ConquianError(f"{rules} needs points for each of {rules.players} seats.")
    scores: Floats = parts + (1 - parts.sum(-1, keepdims=True)) / rules.players
    return scores


class Batch:
    """Many rounds under one set of rules. It never changes: `play` gives the next.

    A lone legal move is played at once, so each round is at a real choice or is over. The legal
    moves of all the rounds are numbered in one sequence, and are called rows.
    """

    rules: Rules
    seats: Indexes
    """By round, the seat to move."""
    over: NDArray[np.bool_]
    """By round, whether it has ended. Such a round has no rows."""
    owners: Indexes
    """By row, its round. A round's rows are adjacent, and in the order of `State.moves`."""

    def __init__(self, states: Iterable[State]) -> None:
        states = list(states)
        if not states or not all(isinstance(state, State) for state in states):
            raise ConquianError("A Batch is made of one or more States, or by Batch.deal.")
        if len({state.rules for state in states}) > 1:
            raise ConquianError("The states of a Batch must all have the same rules.")
        rounds = [state._round.copy() for state in states]
        for round in rounds:
            round.next_choice()
        self._fill(states[0].rules, rounds)

    @classmethod
    def deal(cls, rules: Rules, count: int, seed: int | str | None = None) -> Batch:
        """The first rounds of `count` new games. The same seed gives the same cards."""
        rules = checked_rules(rules)
        if not isinstance(count, SupportsIndex) or count < 1:
            raise ConquianError(f"count cannot be {count!r}. It must be a whole number, 1 or more.")
        chance = SplitMix(Random(seed).getrandbits(64))
        return cls.__new__(cls)._fill(rules, deal_rounds(rules, count, chance))

    def __len__(self) -> int:
        return len(self._rounds)

    def __getitem__(self, index: int) -> State:
        return State(self._rounds[index])

    def afterstates(self) -> Afterstates:
        """Every row. Each equals what `afterstates` gives for the view of the seat to move."""
        return _encoded(self._rounds, self._moves)

    def best(self, values: ArrayLike) -> Indexes:
        """Given a value for each row: the first best row of each round that is not over."""
        values = np.asarray(values)
        if values.shape != self.owners.shape or np.isnan(values).any():
            raise ConquianError(f"best needs {len(self.owners)} numbers, one a row, and no NaN.")
        starts = self._starts[~self.over]
        highest = np.zeros(len(self), values.dtype)
        highest[~self.over] = np.maximum.reduceat(values, starts)
        rows = np.flatnonzero(values == highest[self.owners])
        return rows[np.searchsorted(rows, starts)]

    def play(self, rows: ArrayLike) -> Batch:
        """A batch with one round for each of `rows`: that row's round, after that row's move.

        So a round is left out if none of its rows is named, and branches if several are.
        """
        rows = np.asarray(rows)
        whole = rows.dtype.kind in "iu" or not rows.size
        if rows.ndim != 1 or not whole or ((rows < 0) | (rows >= len(self.owners))).any():
            raise ConquianError(f"play needs a list of rows. This batch has {len(self.owners)}.")
        rows = rows.astype(np.intp)
        owners = self.owners[rows]
        places = rows - self._starts[owners]
        rounds = play_moves(self._rounds, self._moves, owners.tolist(), places.tolist())
        return Batch.__new__(Batch)._fill(self.rules, rounds)

    @cached_property
    def scores(self) -> Floats:
        """By round and seat, as `round_scores` has them; NaN until the round is over."""
        won = self._winners[:, None] == np.arange(self.rules.players)
        scores = round_scores(self.rules, won * self._points[:, None])
        scores[~self.over] = np.nan
        return scores

    def _fill(self, rules: Rules, rounds: list[Round]) -> Batch:
        self.rules, self._rounds = rules, rounds
        self._moves, facts = survey(rounds)
        self.seats, sizes, self._winners, self._points = np.array(facts, np.intp).reshape(-1, 4).T
        self.over = sizes == 0
        self.owners = np.repeat(np.arange(len(rounds)), sizes)
        self._starts = np.cumsum(sizes) - sizes
        return self


def _encoded(rounds: list[Round], moves: list[tuple[int, ...]]) -> Afterstates:
    rows = np.frombuffer(encode_moves(rounds, moves), np.uint8).reshape(-1, ROW_BYTES)
    cards = np.unpackbits(rows[:, : 5 * PLANES].ravel(), bitorder="little")
    marks = rows[:, -1]
    settled = np.where(marks == UNSETTLED, np.float32("nan"), marks)
    return Afterstates(cards.reshape(-1, 4, PLANES, 10), rows[:, 5 * PLANES : -1], settled)
