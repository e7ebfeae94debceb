"""The position after a move, as numbers. They come only from one seat's sight and the history.

Stored weights were learnt for exactly these features, so they can never change.
"""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conquian._engine.bits import ACES, LANE, PACK
from conquian._engine.codes import FORCE, discard_of
from conquian._engine.melds import completers, meldable, outs, paired
from conquian._engine.sampling import unwanted
from conquian._engine.sight import Sight
from conquian.outcome import Phase
from conquian.valuation import goals
from conquian.valuation.goals import Masks

Floats = NDArray[np.float32]

# What happens to the card that a move discards, passes or forces. It decides who turns the next.
_DISCARDED, _PASSED_ON, _DECLINED, _LEFT, _FORCED = range(5)
_AFTER_PASS = {Phase.TURNED: _PASSED_ON, Phase.DECLINED: _LEFT}


class Choice(NamedTuple):
    """A decision, as its player sees it."""

    sight: Sight
    history: tuple[int, ...]
    moves: Sequence[int]


class Features(NamedTuple):
    """A row for each move."""

    planes: Masks
    """Sets of cards."""
    numbers: Floats
    """Counts and flags, none of which depends on which suit is which."""
    settled: Floats
    """The score if the move decides the game for certain, and otherwise NaN."""


def describe(choices: Sequence[Choice]) -> Features:
    """The features of every move of every choice, in order. Many at once cost far less each."""
    facts = np.array([_facts(choice) for choice in choices], np.int64)
    owner = np.repeat(np.arange(len(choices)), [len(choice.moves) for choice in choices])
    hand, table, offer, unseen, theirs, fit_theirs, refused, shed, on_pass, stock = facts[owner].T
    moves = [move for choice in choices for move in choice.moves]
    low = np.array([move & (PACK | FORCE) for move in moves], np.int64)
    discard = np.array(list(map(discard_of, moves)), np.int64)

    meld = low & PACK
    fate = np.where(meld != 0, _DISCARDED, np.where(low == FORCE, _FORCED, on_pass))
    thrown = np.where(meld != 0, discard, offer)
    hand, table = hand & ~(meld | discard), table | meld
    fit_mine = _for_each(_fitting, table)
    mine = hand | table
    melded = _for_each(meldable, mine, False)
    wanted = _for_each(completers, mine, False) & unseen

    held = facts[:, 0] | facts[:, 1] | facts[:, 2]
    nearby = list(map(goals.near, facts[:, 1].tolist(), held.tolist()))
    reach = goals.reach(nearby, held, facts[:, 3], owner, table, thrown, wanted)

    planes = np.stack(
        [
            *(hand, table, theirs, unseen, thrown, refused, shed),
            *(hand & melded, wanted, _for_each(completers, hand & ~melded, False) & unseen),
            _for_each(paired, mine),
            *(fit_mine & (unseen | thrown), fit_theirs & (unseen | thrown | hand)),
            *reach.needed.T,
            *_threats(unseen, refused),
        ],
        axis=1,
    )
    my_size, their_size = np.bitwise_count(hand), 10 - np.bitwise_count(theirs)
    numbers = np.concatenate(
        [
            np.bitwise_count(planes) / np.float32(8),
            planes & thrown[:, None] != 0,
            np.log1p(reach.goals) / 2,
            np.log1p(reach.steps) / 2,
            fate[:, None] == np.arange(5),
            my_size[:, None] == np.arange(11),
            their_size[:, None] == np.arange(11),
            stock[:, None] > np.array([0, 1, 2, 3, 4, 5, 7, 9, 11, 13, 16]),
            np.stack([stock / 10, stock % 2, their_size / np.maximum(stock + their_size, 1)], 1),
        ],
        axis=1,
        dtype=np.float32,
    )
    settled = np.full(len(moves), np.nan, np.float32)
    settled[np.bitwise_count(table) == 11] = 1
    settled[(fate == _FORCED) & (their_size == 0)] = 0
    return Features(planes, numbers, settled)


def _facts(choice: Choice) -> tuple[int, ...]:
    sight, me = choice.sight, choice.sight.seat
    refused, shed = unwanted(choice.history, 1 - me)
    theirs = sight.tables[1 - me]
    return (
        *(sight.hand, sight.tables[me], sight.offer, sight.unseen, theirs, _fitting(theirs)),
        *(refused, shed, _AFTER_PASS.get(sight.phase, _DECLINED), sight.stock_size),
    )


def _fitting(table: int) -> int:
    return outs(0, table, False, True, PACK)


def _threats(unseen: Masks, refused: Masks) -> tuple[Masks, Masks, Masks, Masks]:
    """The cards that would complete a pair of the opponent's, by shape; and the pairs' own cards.

    No card ever enters a hand, so a player who passed a card probably has no pair for it, ever.
    """
    touching = unseen & unseen >> 1 & ~(refused << 1 | refused >> 2)
    gapped = unseen & unseen >> 2 & ~(refused >> 1)
    ranks = (refused | refused >> 16 | refused >> 32 | refused >> 48) & LANE
    matched = _for_each(paired, unseen) & ~(ranks * ACES)
    likely = touching | touching << 1 | gapped | gapped << 2 | matched & unseen
    return (touching >> 1 | touching << 2) & PACK, gapped << 1, matched, likely


def _for_each(function: Callable[..., int], masks: Masks, *more: object) -> Masks:
    return np.fromiter(map(function, masks.tolist(), *map(repeat, more)), np.int64, len(masks))
