"""A whole game: its rounds one after another, and who is asked what along the way."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from conquian.engine.classic import ClassicRound
from conquian.engine.codes import Options, expand
from conquian.engine.round import Round
from conquian.engine.rummy import RummyRound
from conquian.errors import ConquianError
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

    __slots__ = ("_packs", "options", "round", "rounds")

    def __init__(self, rules: Rules, packs: Iterator[Sequence[int]]) -> None:
        self._packs = packs
        pack = self._next_pack(1)
        self.round = ROUNDS[rules.name](rules, pack, 0, 1, (0,) * rules.players)
        self.rounds = [(pack, self.round)]
        self.options: Options = ()  # of the choice in hand

    @property
    def moves(self) -> list[int]:
        return expand(self.options)

    def turns(self) -> Iterator[tuple[int, Topic]]:
        """Each seat and topic in order. After a CHOOSE, play its move on `round`."""
        seats = range(self.round.rules.players)
        while True:
            round = self.round
            while options := round.next_choice():
                self.options = options
                yield round.seat, CHOOSE
            self.options = ()
            for seat in seats:
                yield seat, ROUND_OVER
            if round.result() is not None:
                break
            pack = self._next_pack(round.number + 1)
            self.round = round.following(pack)
            self.rounds.append((pack, self.round))
        for seat in seats:
            yield seat, GAME_OVER

    def _next_pack(self, number: int) -> Sequence[int]:
        pack = next(self._packs, None)
        if pack is None:
            raise ConquianError(f"The game needs a pack for round {number}, and none is left.")
        return pack
