"""What a move leaves behind, as numbers. All of it comes from one seat's sight and the history.

The weights are learnt for exactly these features: after any change here, train them again.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conquian.engine import bits, masks
from conquian.engine.bits import ACES, LANE, PACK
from conquian.engine.classic import fits
from conquian.engine.codes import DISCARD_SHIFT, FORCE, PASS, Step
from conquian.engine.round import Round, Sight
from conquian.outcome import Phase
from conquian.valuation import goals
from conquian.valuation.goals import Masks

Floats = NDArray[np.float32]

# What becomes of the card that a move lets go, which also settles who turns the next one.
_DISCARDED, _PASSED_ON, _DECLINED, _LEFT, _FORCED = range(5)
_AFTER_PASS = {Phase.TURNED: _PASSED_ON, Phase.DECLINED: _LEFT}

PLANES = 21
NUMBERS = 2 * PLANES + 2 * goals.FARTHEST + 5 + 11 + 11 + 11 + 3


class Choice(NamedTuple):
    """A decision, as its player sees it."""

    sight: Sight
    history: Sequence[Step]
    moves: Sequence[int]

    @classmethod
    def of(cls, round: Round, moves: Sequence[int]) -> "Choice":
        return cls(round.sight(round.seat), round.history, moves)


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
    discard = np.array([move >> DISCARD_SHIFT for move in moves], np.int64)

    meld = low & PACK
    fate = np.where(meld != 0, _DISCARDED, np.where(low == FORCE, _FORCED, on_pass))
    thrown = np.where(meld != 0, discard, offer)
    hand, table = hand & ~(meld | discard), table | meld
    fit_mine = np.array([_fitting(cards) for cards in table.tolist()], np.int64)
    mine = hand | table
    melded = _meldable(mine)
    outs = _completers(mine) & unseen

    held = facts[:, 0] | facts[:, 1] | facts[:, 2]
    nearby = list(map(goals.near, facts[:, 1].tolist(), held.tolist()))
    reach = goals.reach(nearby, held, facts[:, 3], owner, table, thrown, outs)

    planes = np.stack(
        [
            *(hand, table, theirs, unseen, thrown, refused, shed),
            *(hand & melded, outs, _completers(hand & ~melded) & unseen, _paired(mine)),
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


def unwanted(history: Sequence[Step], seat: int) -> tuple[int, int]:
    """The cards that `seat` has refused, and those that it has discarded."""
    refused = shed = 0
    for mover, move, card in history:
        if mover == seat:
            if move in (PASS, FORCE):
                refused |= card
            else:
                shed |= move >> DISCARD_SHIFT
    return refused, shed


def _facts(choice: Choice) -> tuple[int, ...]:
    sight, me = choice.sight, choice.sight.seat
    refused, shed = unwanted(choice.history, 1 - me)
    theirs = sight.tables[1 - me]
    return (
        *(sight.hand, sight.tables[me], sight.offer, sight.unseen, theirs, _fitting(theirs)),
        *(refused, shed, _AFTER_PASS.get(sight.phase, _DECLINED), sight.stock_size),
    )


@lru_cache(maxsize=1 << 17)
def _fitting(table: int) -> int:
    return sum([card for card in bits.each(bits.completers(table, False)) if fits(card, table)])


def _threats(unseen: Masks, refused: Masks) -> tuple[Masks, Masks, Masks, Masks]:
    """The cards that would complete a pair of the opponent's, by shape; and the pairs' own cards.

    No card ever enters a hand, so a player who passed a card probably has no pair for it, ever.
    """
    touching = unseen & unseen >> 1 & ~(refused << 1 | refused >> 2)
    gapped = unseen & unseen >> 2 & ~(refused >> 1)
    ranks = (refused | refused >> 16 | refused >> 32 | refused >> 48) & LANE
    matched = _paired(unseen) & ~(ranks * ACES)
    likely = touching | touching << 1 | gapped | gapped << 2 | matched & unseen
    return (touching >> 1 | touching << 2) & PACK, gapped << 1, matched, likely


def _paired(cards: Masks) -> Masks:
    """Every card of the ranks that `cards` holds twice or more."""
    d, h, s = cards >> 16, cards >> 32, cards >> 48
    return (((cards | d) & (h | s) | cards & d | h & s) & LANE) * ACES


# The engine's meld tests are shifts and masks alone, so uncompiled they work on arrays too.
def _meldable(cards: Masks) -> Masks:
    return masks.meldable(cards, False)  # type: ignore[arg-type, return-value]


def _completers(cards: Masks) -> Masks:
    return masks.completers(cards, False)  # type: ignore[arg-type, return-value]
