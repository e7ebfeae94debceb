"""A whole game: its rounds one after another, and who is asked what along the way."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import TYPE_CHECKING

from conquian._engine.classic import ClassicRound
from conquian._engine.round import Round
from conquian._engine.rummy import RummyRound
from conquian._extension.c_types import Int
from conquian.errors import ConquianError

if TYPE_CHECKING:
    from conquian.rules import Rules

ROUNDS: dict[str, type[Round]] = {"classic": ClassicRound, "rummy": RummyRound}


class Topic(IntEnum):
    """What a bot is asked."""

    CHOOSE = 0
    ROUND_OVER = 1
    GAME_OVER = 2


CHOOSE, ROUND_OVER, GAME_OVER = Topic


class Game:
    """`conquian.play` and the referee both follow `turns`, so they ask bots the same things."""

    __slots__ = ("_packs", "round", "rounds")

    def __init__(self, rules: Rules, packs: Iterator[list[int]]) -> None:
        self._packs = packs
        pack = self._next_pack(1)
        self.round = ROUNDS[rules.name](rules, 0, 1, (0,) * rules.players).deal(pack)
        self.rounds = [(pack, self.round)]

    def turns(self) -> Iterator[tuple[int, Topic]]:
        """Each seat and topic in order. After a CHOOSE, play its move on `round`."""
        seat: Int
        while True:
            round: Round = self.round
            while round.next_choice():
                yield round.seat, CHOOSE
            for seat in range(round.players):
                yield seat, ROUND_OVER
            if round.result() is not None:
                break
            pack = self._next_pack(round.number + 1)
            self.round = round.following(pack)
            self.rounds.append((pack, self.round))
        for seat in range(round.players):
            yield seat, GAME_OVER

    def _next_pack(self, number: int) -> list[int]:
        pack = next(self._packs, None)
        if pack is None:
            raise ConquianError(f"The game needs a pack for round {number}, and none is left.")
        return pack
