"""Moves, and the steps of a history, as single integers.

A move is the mask of its melded cards. All else is kept in the six spare bits of each lane:

    lane 0: PASS, FORCE or DRAW        lane 2: the number of a step's card
    lane 1: the discard's number       lane 3: a step's seat
"""

from conquian._engine.bits import PACK, card_numbered, number_of
from conquian._extension import cython
from conquian._extension.c_types import Int, Mask

PASS = cython.declare(Mask, 1 << 11)
FORCE = cython.declare(Mask, 1 << 12)
DRAW = cython.declare(Mask, 1 << 13)
WORDS = cython.declare(Mask, PASS | FORCE | DRAW)  # the moves that have no cards
TURN = cython.declare(Mask, 0)  # no move: in a history it stands for a card that was turned up


@cython.ccall
def code_of(meld: Mask, discard: Mask) -> Mask:
    return meld | number_of(discard) << 26


@cython.ccall
def discard_of(move: Mask) -> Mask:
    return card_numbered(move >> 26 & 63)


@cython.ccall
def step_of(seat: Int, move: Mask, card: Mask) -> Mask:
    """One line of a history: who moved, the move or TURN, and the public card concerned or 0."""
    return move | number_of(card) << 42 | (seat & 3) << 58


@cython.ccall
def step_seat(step: Mask) -> Int:
    return step >> 58 & 3


@cython.ccall
def step_move(step: Mask) -> Mask:
    return code_of(step & (PACK | WORDS), discard_of(step))


@cython.ccall
def step_card(step: Mask) -> Mask:
    return card_numbered(step >> 42 & 63)
