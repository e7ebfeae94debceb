"""Counts of results. Their number follows the pairings, not the games, so tables stay quick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from conquian import Rules
from conquian_arena.records.bots import Entrant

Lineup = tuple[int, ...]
"""Entrant ids round a table. Rotation r seats `lineup[(seat + r) % len(lineup)]`."""


def seated(lineup: Lineup, rotation: int) -> Lineup:
    """The entrant ids by seat in one rotation."""
    return lineup[rotation:] + lineup[:rotation]


class Verdict(NamedTuple):
    """How a game ended, in seat numbers. With neither a winner nor a forfeiter it was drawn."""

    winner: int | None
    forfeiter: int | None = None


class GameTally(NamedTuple):
    """How many games these entrants, in these seats, ended in this way."""

    seats: Lineup
    verdict: Verdict
    forfeit_kind: str | None
    games: int


class DealTally(NamedTuple):
    """How many deals, played in every rotation of this lineup, ended in these ways."""

    lineup: Lineup
    verdicts: tuple[Verdict, ...]  # by rotation
    deals: int


class Usage(NamedTuple):
    """The time that one entrant has spent on its decisions."""

    decisions: int = 0
    seconds: float = 0.0
    longest: float = 0.0


@dataclass(frozen=True)
class Totals:
    """All that a table is made from, read from a league at one moment."""

    rules: Rules
    entrants: Sequence[Entrant]  # every version ever submitted
    games: Sequence[GameTally]  # every stored game, those of unfinished deals too
    deals: Sequence[DealTally]
    usage: Mapping[int, Usage]  # by entrant id
    sandboxes: Mapping[str, int]  # games by back end: "bubblewrap", "landlock" or "none"
    predictable: bool  # the deals come from a --seed, not from a secret
