"""Why a move is refused, for tools that word the refusal themselves."""

from conquian._engine.refusals import broken_rule
from conquian.moves import Move
from conquian.view import View


def why_illegal(view: View, move: Move) -> str:
    """The reason that `view.check(move)` gives. `move` must not be among `view.moves`."""
    return broken_rule(view.rules, view._sight, move._code)
