"""Where a round stands, and how rounds and games end."""

from enum import StrEnum
from typing import NamedTuple

from conquian._hashing import stable_hash


class Phase(StrEnum):
    """What the seat to move is deciding."""

    TURNED = "turned"
    """classic: it turned the card on offer, and may take it or pass."""
    PASSED = "passed"
    """classic: the opponent turned the card and passed. Take it, pass, or force it if it fits."""
    DISCARDED = "discarded"
    """classic: the opponent discarded the card. Take it or pass."""
    DECLINED = "declined"
    """classic: the opponent passed a card that fits their table. Force it or pass."""
    FORCED = "forced"
    """classic: it must take the card."""
    START = "start"
    """rummy: draw, or take the card on offer."""
    DRAWN = "drawn"
    """rummy: it has drawn, and may meld before it discards."""
    OVER = "over"
    """The round has ended."""


class Outcome(NamedTuple):
    """How a round ended."""

    winner: int | None
    """The seat that won the round, or None if nobody did."""
    points: tuple[int, ...]
    """What each seat scored in this round."""

    def __hash__(self) -> int:
        return stable_hash(self)


class Result(NamedTuple):
    """How a whole game ended."""

    winner: int | None
    """The seat that won, or None: a draw, or a forfeit among three or four players."""
    totals: tuple[int, ...]
    """Each seat's points over all the rounds."""
    forfeiter: int | None = None
    """The seat whose bot forfeited the game, if one did."""

    def __hash__(self) -> int:
        return stable_hash(self)
