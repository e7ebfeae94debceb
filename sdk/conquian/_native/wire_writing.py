"""The referee's requests as protobuf bytes.

They are written here because building them as messages costs far more than playing the game.
The numbers are those of the fields in `arena.proto`, and the tests parse the result with protobuf.
"""

from conquian._engine.bits import PACK, lowest, number_of
from conquian._engine.codes import (
    DRAW,
    FORCE,
    PASS,
    discard_of,
    step_card,
    step_move,
    step_seat,
)
from conquian._engine.sight import Sight
from conquian._extension import cython
from conquian._extension.c_types import Int, Mask
from conquian.outcome import Phase, Result

WIRE_PHASES = cython.declare(tuple, (None, *Phase))  # by their numbers
WIRE_WORDS = cython.declare(tuple, (None, 0, PASS, FORCE, DRAW))  # by `Move.Kind`
_VARINT = cython.declare(Int, 0)
_COUNTED = cython.declare(Int, 2)  # the wire type of a message or a packed list


@cython.final
@cython.cclass
class RequestWriter:
    """Writes one `RefereeMessage`. Add its questions, and then call `finish`."""

    data: bytearray  # it is used up to `at`, since appending to one is slow
    at: Int

    def __init__(self, number: Mask, closed_games: list[int]) -> None:
        self.data, self.at = bytearray(1024), 0
        self._open(2)
        self._number(1, number)
        self._numbers(3, closed_games)

    def add_view(
        self,
        game: Mask,
        seed: Mask,
        sight: Sight,
        history: tuple[int, ...],
        moves: tuple[int, ...],
    ) -> None:
        """Ask `choose`, or `round_over` if the view has an outcome."""
        question: Int = self._open_question(game, seed)
        view: Int = self._open(3 if sight.outcome is None else 4)
        self._sight(sight)
        for move in moves:
            self._move(4, move)
        for step in history:
            self._event(step)
        self._close(view)
        self._close(question)

    def add_result(self, game: Mask, seed: Mask, result: Result) -> None:
        question: Int = self._open_question(game, seed)
        start: Int = self._open(5)
        self._optional(1, result.winner)
        self._numbers(2, result.totals)
        self._optional(3, result.forfeiter)
        self._close(start)
        self._close(question)

    def finish(self) -> bytes:
        self._close(2)
        return bytes(self.data[: self.at])

    @cython.cfunc
    def _open_question(self, game: Mask, seed: Mask) -> Int:
        start: Int = self._open(2)
        self._number(1, game)
        self._number(2, seed)
        return start

    @cython.cfunc
    def _sight(self, sight: Sight) -> None:
        self._number(1, sight.seat)
        self._number(2, sight.turn)
        self._number(3, WIRE_PHASES.index(sight.phase))
        self._cards(5, sight.hand)
        self._number(6, number_of(sight.offer))
        self._number(7, number_of(sight.drawn))
        for seat, table in enumerate(sight.tables):
            start: Int = self._open(8)
            self._cards(1, table)
            self._number(2, sight.hand_sizes[seat])
            self._cards(3, sight.known[seat])
            self._number(4, sight.scores[seat])
            self._close(start)
        self._cards_in_order(9, sight.pile)
        self._number(10, sight.stock_size)
        self._cards_in_order(11, sight.stock)
        self._number(12, sight.turnovers_left)
        self._cards(13, sight.unseen)
        self._number(15, sight.number)
        self._number(16, sight.leader)
        if sight.outcome is not None:
            start = self._open(17)
            self._optional(1, sight.outcome.winner)
            self._numbers(2, sight.outcome.points)
            self._close(start)

    @cython.cfunc
    def _event(self, step: Mask) -> None:
        start: Int = self._open(14)
        self._number(1, step_seat(step))
        move: Mask = step_move(step)
        if move:
            self._move(2, move)
        self._number(3, number_of(step_card(step)))
        self._close(start)

    @cython.cfunc
    def _move(self, field: Int, move: Mask) -> None:
        start: Int = self._open(field)
        self._number(1, 2 if move == PASS else 3 if move == FORCE else 4 if move == DRAW else 1)
        self._cards(2, move & PACK)
        self._number(3, number_of(discard_of(move)))
        self._close(start)

    @cython.cfunc
    def _cards(self, field: Int, cards: Mask) -> None:
        if cards:
            start: Int = self._open(field)
            while cards:
                self._byte(number_of(lowest(cards)))
                cards &= cards - 1
            self._close(start)

    @cython.cfunc
    def _cards_in_order(self, field: Int, cards: tuple[int, ...]) -> None:
        if cards:
            start: Int = self._open(field)
            for card in cards:
                self._byte(number_of(card))
            self._close(start)

    @cython.cfunc
    def _numbers(self, field: Int, numbers: tuple[int, ...] | list[int]) -> None:
        if numbers:
            start: Int = self._open(field)
            for number in numbers:
                self._varint(number)
            self._close(start)

    @cython.cfunc
    def _optional(self, field: Int, number: int | None) -> None:
        if number is not None:
            self._varint(field << 3 | _VARINT)
            self._varint(number)

    @cython.cfunc
    def _number(self, field: Int, number: Mask) -> None:
        if number:
            self._varint(field << 3 | _VARINT)
            self._varint(number)

    @cython.cfunc
    def _open(self, field: Int) -> Int:
        """Begin a message or a list. `_close` fills in its length."""
        self._varint(field << 3 | _COUNTED)
        self._byte(0)
        return self.at

    @cython.cfunc
    def _close(self, start: Int) -> None:
        length: Int = self.at - start
        while length > 127:  # rarely, it needs more than the one byte that was left for it
            self.data[start - 1] = length & 127 | 128
            self.data.insert(start, 0)
            start, length, self.at = start + 1, length >> 7, self.at + 1
        self.data[start - 1] = length

    @cython.cfunc
    def _varint(self, number: Mask) -> None:
        while number > 127:
            self._byte(number & 127 | 128)
            number >>= 7
        self._byte(number)

    @cython.cfunc
    def _byte(self, byte: Mask) -> None:
        if self.at == len(self.data):
            self.data *= 2
        self.data[self.at] = byte
        self.at += 1
