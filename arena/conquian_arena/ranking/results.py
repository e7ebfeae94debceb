"""What a game's verdict means for each seat, and for each pair of seats."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from math import fsum
from typing import TYPE_CHECKING, NamedTuple

from conquian_arena.records.totals import Verdict

if TYPE_CHECKING:
    from conquian_arena.records.tallies import GameTallies


class Comparison(NamedTuple):
    """`a` beat `b`, or they drew."""

    a: int
    b: int
    drawn: bool
    forfeited: bool


@cache
def game_comparisons(verdict: Verdict, seats: int) -> tuple[Comparison, ...]:
    """A game as comparisons between seats. It says nothing of two losers, or of two bystanders."""
    everyone = range(seats)
    if (loser := verdict.forfeiter) is not None:
        return tuple(Comparison(seat, loser, False, True) for seat in everyone if seat != loser)
    if (winner := verdict.winner) is not None:
        return tuple(Comparison(winner, seat, False, False) for seat in everyone if seat != winner)
    return tuple(Comparison(a, b, True, False) for a, b in combinations(everyone, 2))


@cache
def deal_comparisons(verdicts: tuple[Verdict, ...]) -> tuple[Comparison, ...]:
    """A deal's rotations as comparisons between places in its lineup."""
    seats = len(verdicts)
    return tuple(
        Comparison((a + rotation) % seats, (b + rotation) % seats, drawn, forfeited)
        for rotation, verdict in enumerate(verdicts)
        for a, b, drawn, forfeited in game_comparisons(verdict, seats)
    )


@cache
def shares(verdict: Verdict, seats: int) -> tuple[float, ...]:
    """A game's one point, by seat. With no winner, those that did not forfeit share it."""
    if verdict.winner is not None:
        return tuple(float(seat == verdict.winner) for seat in range(seats))
    share = 1 / (seats if verdict.forfeiter is None else seats - 1)
    return tuple(0.0 if seat == verdict.forfeiter else share for seat in range(seats))


def deal_shares(verdicts: Sequence[Verdict], places: Iterable[int]) -> float:
    """The points that these places in a lineup took from a deal's verdicts, given by rotation."""
    seats = len(verdicts)
    return fsum(
        shares(verdict, seats)[place - rotation]
        for place in places
        for rotation, verdict in enumerate(verdicts)
    )


@dataclass
class GameCounts:
    """Games by how they ended for one bot. Its forfeits are among its losses."""

    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    def add(self, verdict: Verdict, seat: int, games: int) -> None:
        """Count games played in `seat`."""
        result = verdict.result_for(seat)
        if result == "win":
            self.wins += games
        elif result == "draw":
            self.draws += games
        else:
            self.losses += games
            if verdict.forfeiter == seat:
                self.forfeits += games


def counts_by_bot(games: "GameTallies", bots: Iterable[int]) -> dict[int, GameCounts]:
    """How these games ended for each of `bots`."""
    import numpy as np  # it is slow to import, and `check` needs only the rest of this module

    by_bot = {bot: GameCounts() for bot in bots}
    for index, (verdict, _) in enumerate(games.endings):
        alike = games.where(games.ending == index)
        for seat, sitters in enumerate(alike.bots):
            ids, sitter = np.unique(sitters, return_inverse=True)
            for bot, count in zip(ids.tolist(), np.bincount(sitter, alike.counts), strict=True):
                if bot in by_bot:
                    by_bot[bot].add(verdict, seat, int(count))
    return by_bot
