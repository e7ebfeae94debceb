"""A game for the referee to run, in the SDK's public values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from conquian._engine.bits import card_numbered
from conquian._engine.codes import TURN, step_move
from conquian._engine.game import CHOOSE, Game, Topic
from conquian._engine.round import Round
from conquian._extension import cython
from conquian._extension.c_types import Int, Object
from conquian._native.packing import pack_round
from conquian._native.values import view_of
from conquian.errors import IllegalMove
from conquian.outcome import Result

if TYPE_CHECKING:
    from conquian.moves import Move
    from conquian.rules import Rules
    from conquian.view import View


@cython.final
@cython.cclass
class GameInPlay:
    """Follow `turns`, and after each CHOOSE call `play`. A pack lists its cards by `Card.index`."""

    turns: Iterator[tuple[int, Topic]] = cython.declare(Object, visibility="readonly")
    _game: Any

    def __init__(self, rules: Rules, packs: Iterable[Sequence[int]]) -> None:
        self._game = Game(rules, map(_as_masks, packs))
        self.turns = self._game.turns()

    def view(self, seat: Int) -> View:
        return view_of(self._game.round, seat)

    def play(self, move: Move | Any) -> None:
        """Play a move, or the one at this index into the view's moves. Raises IllegalMove."""
        round: Round = self._game.round
        if not isinstance(move, int):
            if move._code not in round.moves():
                view_of(round, round.seat).check(move)
            round.play(move._code)
        elif 0 <= move < round.count_moves():
            round.play(round.move_at(move))
        else:
            last = round.count_moves() - 1
            raise IllegalMove(f"It chose move {move}; they run from 0 to {last}.")

    def replay(self, turns: int) -> Iterator[tuple[int, Topic, View]]:
        """The first `turns` of this game again, each with its seat's view at the time."""
        rounds = self._game.rounds
        again = Game(self._game.round.rules, iter([pack for pack, _ in rounds]))
        for seat, topic in islice(again.turns(), turns):
            yield seat, topic, view_of(again.round, seat)
            if topic is CHOOSE:
                history = rounds[len(again.rounds) - 1][1].history
                again.round.play(step_move(history[len(again.round.history)]))

    def place(self) -> tuple[int, int]:
        """The index of the current round, and how many moves have been made in it."""
        moves = sum([step_move(step) != TURN for step in self._game.round.history])
        return len(self._game.rounds) - 1, moves

    def totals(self) -> tuple[int, ...]:
        round: Round = self._game.round
        return round.totals()

    def result(self) -> Result | None:
        """None until the last card has been played."""
        round: Round = self._game.round
        return round.result()

    def packed(self) -> bytes:
        """The rounds so far, for `unpack_rounds`."""
        return b"".join([pack_round(pack, round) for pack, round in self._game.rounds])


def _as_masks(pack: Sequence[int]) -> list[int]:
    return [card_numbered(index + 1) for index in pack]
