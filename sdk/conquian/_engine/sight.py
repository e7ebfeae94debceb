"""What one seat can see of a round."""

from typing import NamedTuple

from conquian.outcome import Outcome, Phase


class Sight(NamedTuple):
    """All that one seat knows, except the history. Views and their messages are made from it."""

    seat: int
    turn: int
    phase: Phase
    offer: int
    drawn: int
    stock_size: int
    turnovers_left: int
    number: int
    leader: int
    hand: int
    unseen: int
    tables: tuple[int, ...]
    hand_sizes: tuple[int, ...]
    known: tuple[int, ...]
    scores: tuple[int, ...]
    pile: tuple[int, ...]
    stock: tuple[int, ...]  # top first; empty while it is hidden
    outcome: Outcome | None
