"""Counts of results. Their number follows the pairings, not the games, so standings stay quick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from conquian import Rules
from conquian_arena.records.bots import BotVersion

if TYPE_CHECKING:
    from conquian_arena.records.tallies import DealTallies, GameTallies

T = TypeVar("T")

RECENT = 240  # old versions; the cost of rating them together is cubic in their number

BotIds = tuple[int, ...]
"""The ids of bots' versions, in the order of a lineup or by seat."""


def seated(lineup: tuple[T, ...], rotation: int) -> tuple[T, ...]:
    """A lineup's bots by seat, in one of its rotations."""
    return lineup[rotation:] + lineup[:rotation]


class Verdict(NamedTuple):
    """How a game ended, in seat numbers. With neither a winner nor a forfeiter it was drawn."""

    winner: int | None
    forfeiter: int | None = None

    def result_for(self, seat: int) -> Literal["win", "draw", "loss"]:
        """A game that nobody won is a draw for all but its forfeiter."""
        if self.winner is None:
            return "loss" if self.forfeiter == seat else "draw"
        return "win" if self.winner == seat else "loss"

    def result_between(self, seat: int, other: int) -> Literal["win", "draw", "loss"] | None:
        """How `seat` did against `other`. None if a third seat won or forfeited."""
        if self.forfeiter in (seat, other):
            return "loss" if self.forfeiter == seat else "win"
        if self.forfeiter is None and self.winner in (None, seat, other):
            return self.result_for(seat)
        return None


class GameTally(NamedTuple):
    """How many games these bots, in these seats, ended in this way."""

    seats: BotIds
    verdict: Verdict
    forfeit_kind: str | None
    games: int


class DealTally(NamedTuple):
    """How many deals, played in every rotation of this lineup, ended in these ways."""

    lineup: BotIds
    verdicts: tuple[Verdict, ...]  # by rotation
    deals: int


class Usage(NamedTuple):
    """The time that one version has spent on its decisions."""

    decisions: int = 0
    seconds: float = 0.0
    longest: float = 0.0


@dataclass(frozen=True)
class Totals:
    """All that the standings are made from, read from a league at one moment."""

    rules: Rules
    versions: Sequence[BotVersion]  # every version ever submitted
    games: "GameTallies"  # every stored game, those of unfinished deals too
    deals: "DealTallies"
    usage: Mapping[int, Usage]  # by version id
    sandboxes: Mapping[str, int]  # games by back end: "bubblewrap", "landlock" or "none"
    predictable: bool  # the deals come from a --seed, not from a secret
    unread_games: int = 0  # if only recent tallies were read, the games that `games` lacks


def recent_versions(versions: Sequence[BotVersion]) -> list[BotVersion]:
    """All of `versions` but the old ones that were replaced the longest ago."""
    in_order = sorted(versions, key=lambda bot: (bot.name, bot.version))
    replaced = {old.id: new.id for old, new in pairwise(in_order) if old.name == new.name}
    old = [bot.id for bot in versions if not bot.current]
    earliest = set(sorted(old, key=lambda id: replaced.get(id, id))[:-RECENT])
    return [bot for bot in versions if bot.id not in earliest]
