"""Checks of the arguments that several parts of `conquian.rl` take."""

from conquian.errors import ConquianError
from conquian.rules import Rules
from conquian.view import View

RENDER_MODES = ("ansi", "human")


def checked_rules(rules: Rules | None) -> Rules:
    """`classic`, unless other rules are given."""
    if rules is None:
        return Rules.classic()
    if not isinstance(rules, Rules):
        raise ConquianError(f"rules cannot be {rules!r}. Give Rules.classic() or Rules.rummy().")
    return rules


def checked_view(view: View) -> View:
    if not isinstance(view, View):
        raise ConquianError(f"This needs a View, not a {type(view).__name__}.")
    return view


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (*RENDER_MODES, None):
        raise ConquianError(f"render_mode cannot be {mode!r}. It must be 'ansi', 'human' or None.")
    return mode
