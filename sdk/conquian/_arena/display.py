"""How the SDK shows cards, so that the arena shows them in the same way."""

from conquian._display import (
    SUIT_SIGNS,
    as_laid,
    board_html,
    known_hands,
    notebook_box,
    round_html,
    running_scores,
)

__all__ = [
    "SUIT_SIGNS",
    "as_laid",
    "board_html",
    "known_hands",
    "notebook_box",
    "round_html",
    "running_scores",
]
