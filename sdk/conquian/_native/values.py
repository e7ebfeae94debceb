"""Makes the `Move` and `View` objects that every decision needs.

Their modules import the engine, so the classes are looked up in `conquian` at each call.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import conquian
from conquian._engine.codes import DRAW, FORCE, PASS
from conquian._engine.round import Round
from conquian._extension import cython
from conquian._extension.c_types import Int, Mask

if TYPE_CHECKING:
    from conquian._engine.sight import Sight
    from conquian.moves import Move
    from conquian.rules import Rules
    from conquian.view import View


@cython.ccall
def move_of(code: Mask) -> Move:
    kind = conquian.Move
    # The constants are reused, because people write `move is Move.PASS`.
    if code == PASS:
        return kind.PASS
    if code == FORCE:
        return kind.FORCE
    if code == DRAW:
        return kind.DRAW
    move = kind.__new__(kind)
    move._code = code
    return move


@cython.ccall
def moves_of(codes: tuple[int, ...]) -> tuple[Move, ...]:
    return tuple([move_of(code) for code in codes])


@cython.ccall
def new_view(rules: Rules, sight: Sight, steps: Any, moves: tuple[int, ...]) -> View:
    """`steps` are as `View._steps` has them."""
    kind = conquian.View
    view = kind.__new__(kind)
    view._rules, view._sight, view._steps = rules, sight, steps
    view._codes, view._moves, view._sampler = moves, None, None
    return view


@cython.ccall
def view_of(round: Round, seat: Int) -> View:
    moves = round.moves() if seat == round.seat else ()
    return new_view(round.rules, round.sight(seat), tuple(round.history), moves)
