"""The referee's requests, and all that a Python bot sends, as protobuf bytes.

They are written here because building them as messages costs far more than playing the game, and
importing protobuf would be a quarter of a bot's start. The numbers are those of the fields in
`arena.proto`, and the tests parse the result with protobuf.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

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
from conquian._extension.c_types import Flag, Int, Mask
from conquian.outcome import Phase, Result

if TYPE_CHECKING:
    from conquian._engine.game import Topic
    from conquian._runtime.protocol import Failure
    from conquian.view import View

Histories = dict[int, tuple[tuple[int, ...], bytearray]]  # by game: the last sent, and its bytes

WIRE_PHASES = cython.declare(tuple, (None, *Phase))  # by their numbers
WIRE_WORDS = cython.declare(tuple, (None, 0, PASS, FORCE, DRAW))  # by `Move.Kind`
_UINT_32 = cython.declare(Mask, 0xFFFF_FFFF)
_VARINT = cython.declare(Int, 0)
_COUNTED = cython.declare(Int, 2)  # the wire type of a message or a packed list


@cython.final
@cython.cclass
class MessageWriter:
    """Writes a `RefereeMessage` or a `BotMessage`. Add to its body, and then call `finish`."""

    data: bytearray  # it is used up to `at`, since appending to one is slow
    at: Int
    answer: Int  # where the open answer starts

    def __init__(self, body: Int) -> None:
        """`body` is the number of the message's one field."""
        self.data, self.at, self.answer = bytearray(1024), 0, 0
        self._open(body)

    def finish(self) -> bytes:
        self._close(2)
        return bytes(self.data[: self.at])

    def open_answer(self, game: Mask) -> None:
        self.answer = self._open(2)
        self._number(1, game)

    def add_choice(self, move: Mask, moves: tuple[int, ...]) -> None:
        """A move that is not among the view's `moves` is spelt out, for the referee to refuse."""
        index: Int
        for index in range(len(moves)):
            legal: Mask = moves[index]
            if legal == move:
                self._optional(2, index)
                return
        self._move(3, move)

    def add_failure(self, failure: Failure) -> None:
        start: Int = self._open(4)
        self._failure(failure)
        self._close(start)

    def close_answer(self, seconds: float, log: str) -> None:
        microseconds: Mask = int(seconds * 1e6)
        self._number(5, microseconds & _UINT_32)
        self._text(6, log)
        self._close(self.answer)

    @cython.cfunc
    def _failure(self, failure: Failure) -> None:
        self._number(1, failure.kind)
        self._text(2, failure.message)
        self._text(3, failure.trace)
        self._text(4, failure.place)
        self._text(5, failure.missing_package)

    @cython.cfunc
    def _view(self, view: View, game: int, histories: Histories) -> None:
        """Ask `choose`, or `round_over` if the view has an outcome."""
        sight = view._sight
        moves: tuple[int, ...] = view._codes
        start: Int = self._open(3 if sight.outcome is None else 4)
        self._sight(sight)
        for move in moves:
            self._move(4, move)
        self._history(view._history, game, histories)
        self._close(start)

    @cython.cfunc
    def _history(self, steps: tuple[int, ...], game: int, histories: Histories) -> None:
        """A history is most of a view, and all but its last steps were in the game's last view."""
        start: Int = self.at
        known: Int = 0
        if game in histories:
            earlier, encoded = histories[game]
            if steps[: len(earlier)] == earlier:
                known = len(earlier)
                self._bytes(encoded)
        for step in steps[known:]:
            self._event(step)
        histories[game] = steps, self.data[start : self.at]

    @cython.cfunc
    def _result(self, result: Result) -> None:
        start: Int = self._open(5)
        self._optional(1, result.winner)
        self._numbers(2, result.totals)
        self._optional(3, result.forfeiter)
        self._close(start)

    @cython.cfunc
    def _sight(self, sight: Sight) -> None:
        self._number(1, sight.seat)
        self._number(2, sight.turn)
        self._number(3, WIRE_PHASES.index(sight.phase))
        self._cards(5, sight.hand)
        self._number(6, number_of(sight.offer))
        self._number(7, number_of(sight.drawn))
        seat: Int
        for seat in range(len(sight.tables)):
            start: Int = self._open(8)
            self._cards(1, sight.tables[seat])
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
    def _move(self, field: Mask, move: Mask) -> None:
        start: Int = self._open(field)
        self._number(1, 2 if move == PASS else 3 if move == FORCE else 4 if move == DRAW else 1)
        self._cards(2, move & PACK)
        self._number(3, number_of(discard_of(move)))
        self._close(start)

    @cython.cfunc
    def _cards(self, field: Mask, cards: Mask) -> None:
        if cards:
            start: Int = self._open(field)
            while cards:
                self._byte(number_of(lowest(cards)))
                cards &= cards - 1
            self._close(start)

    @cython.cfunc
    def _cards_in_order(self, field: Mask, cards: tuple[int, ...]) -> None:
        if cards:
            start: Int = self._open(field)
            for card in cards:
                self._byte(number_of(card))
            self._close(start)

    @cython.cfunc
    def _numbers(self, field: Mask, numbers: tuple[int, ...] | list[int]) -> None:
        if numbers:
            start: Int = self._open(field)
            for number in numbers:
                self._varint(number)
            self._close(start)

    @cython.cfunc
    def _text(self, field: Mask, text: str) -> None:
        if text:
            encoded = text.encode(errors="backslashreplace")  # a bot's text may be any str
            self._varint(field << 3 | _COUNTED)
            self._varint(len(encoded))
            self._bytes(encoded)

    @cython.cfunc
    def _optional(self, field: Mask, number: int | None) -> None:
        if number is not None:
            self._varint(field << 3 | _VARINT)
            self._varint(number)

    @cython.cfunc
    def _number(self, field: Mask, number: Mask) -> None:
        if number:
            self._varint(field << 3 | _VARINT)
            self._varint(number)

    @cython.cfunc
    def _open(self, field: Mask) -> Int:
        """Begin a message or a list. `_close` fills in its length."""
        self._varint(field << 3 | _COUNTED)
        self._byte(0)
        return self.at

    @cython.cfunc
    def _close(self, start: Int) -> None:
        length: Int = self.at - start
        while length > 127:  # it needs more than the one byte that was left for it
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
    def _bytes(self, data: bytes | bytearray) -> None:
        end: Int = self.at + len(data)
        self.data[self.at : end] = data
        self.at = end

    @cython.cfunc
    def _byte(self, byte: Mask) -> None:
        if self.at == len(self.data):
            self.data *= 2
        self.data[self.at] = byte
        self.at += 1


def encode_request(
    number: Mask,
    questions: Iterable[tuple[int, int, Topic, View, Result | None]],
    closed_games: list[int],
    histories: Histories,
) -> bytes:
    """A question that has a result sends it in place of the view. `histories` is updated."""
    writer: MessageWriter = MessageWriter(2)
    writer._number(1, number)
    writer._numbers(3, closed_games)
    for question in questions:
        game, seed, _, view, result = question
        start: Int = writer._open(2)
        writer._number(1, game)
        writer._number(2, seed)
        if result is None:
            writer._view(view, game, histories)
        else:
            writer._result(result)
        writer._close(start)
    return writer.finish()


def encode_hello(protocol: Mask) -> bytes:
    writer: MessageWriter = MessageWriter(1)
    writer._number(1, protocol)
    return writer.finish()


def encode_ready(skip_round_over: Flag, skip_game_over: Flag) -> bytes:
    writer: MessageWriter = MessageWriter(2)
    writer._number(1, skip_round_over)
    writer._number(2, skip_game_over)
    return writer.finish()


def begin_reply(number: Mask) -> MessageWriter:
    writer: MessageWriter = MessageWriter(3)
    writer._number(1, number)
    return writer


def encode_cannot_start(failure: Failure) -> bytes:
    writer: MessageWriter = MessageWriter(4)
    writer._failure(failure)
    return writer.finish()
