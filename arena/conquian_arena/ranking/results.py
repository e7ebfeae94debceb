"""What a game's verdict means for each seat, and for each pair of seats."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

from conquian_arena.records.totals import GameTally, Verdict


class Result(NamedTuple):
    """`a` beat `b`, or they drew."""

    a: int
    b: int
    drawn: bool
    forfeited: bool


@cache
def game_results(verdict: Verdict, seats: int) -> tuple[Result, ...]:
    """A game as results between seats. It says nothing of two losers, or of two bystanders."""
    everyone = range(seats)
    if (loser := verdict.forfeiter) is not None:
        return tuple(Result(seat, loser, False, True) for seat in everyone if seat != loser)
    if (winner := verdict.winner) is not None:
        return tuple(Result(winner, seat, False, False) for seat in everyone if seat != winner)
    return tuple(Result(a, b, True, False) for a, b in combinations(everyone, 2))


@cache
def deal_results(verdicts: tuple[Verdict, ...]) -> tuple[Result, ...]:
    """A deal's rotations as results between places in its lineup."""
    seats = len(verdicts)
    return tuple(
        Result((a + rotation) % seats, (b + rotation) % seats, drawn, forfeited)
        for rotation, verdict in enumerate(verdicts)
        for a, b, drawn, forfeited in game_results(verdict, seats)
    )


@dataclass
class Record:
    """Games by how they ended for one bot. Its forfeits are among its losses."""

    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    def add(self, verdict: Verdict, seat: int, games: int) -> None:
        """Count games played in `seat`. A game that nobody won is a draw for its bystanders."""
        if verdict.forfeiter == seat:
            self.losses += games
            self.forfeits += games
        elif verdict.winner is None:
            self.draws += games
        elif verdict.winner == seat:
            self.wins += games
        else:
            self.losses += games


def records(games: Iterable[GameTally], bots: Iterable[int]) -> dict[int, Record]:
    """The record of each of `bots` in these games."""
    by_bot = {bot: Record() for bot in bots}
    for seats, verdict, _, count in games:
        for seat, bot in enumerate(seats):
            if bot in by_bot:
                by_bot[bot].add(verdict, seat, count)
    return by_bot
