"""The reverse of `wire_writing`, for a Python bot's process. Bad bytes raise ConquianError.

It takes a tenth of the time of reading protobuf's messages from Python. As protobuf does, it skips
unknown fields, and takes a list of numbers whether it is packed or not. Nothing that a bot sends
comes through here: the referee leaves that to protobuf.
"""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING, Any

from conquian._engine.bits import card_numbered
from conquian._engine.codes import code_of, step_of
from conquian._engine.game import CHOOSE, GAME_OVER, ROUND_OVER, Topic
from conquian._engine.sight import Sight
from conquian._extension import cython
from conquian._extension.c_types import Int, Mask
from conquian._native.values import new_view
from conquian._native.wire_writing import WIRE_PHASES, WIRE_WORDS
from conquian.errors import ConquianError
from conquian.outcome import Outcome, Result

if TYPE_CHECKING:
    from conquian.rules import Rules
    from conquian.view import View

# Protobuf's wire types.
_IS_VARINT = cython.declare(Int, 0)
_IS_FIXED_64 = cython.declare(Int, 1)
_IS_SIZED = cython.declare(Int, 2)
_IS_FIXED_32 = cython.declare(Int, 5)

_NO_VIEW = cython.declare(list, [0] * 9 + [(), 0, ()] + [0] * 5 + [None])  # defaults, by field


@cython.final
@cython.cclass
class MessageReader:
    """Reads one `RefereeMessage`. Each private method reads one value, and moves `at` past it."""

    data: bytes
    at: Int
    wire_type: Int  # of the field that is being read

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def welcome(self) -> tuple[list[int], float]:
        """The numbers in the fields of `Rules`, in order, and the move time."""
        rules = [0] * 7
        move_time = 0.0
        end: Int = self._body(1)
        field: Int
        while field := self._field(end, 3):
            if field == 2:
                rules_end: Int = self._end()
                while field := self._field(rules_end, 7):
                    rules[field - 1] = self._varint()
            elif field == 3 and self.at + 8 <= len(self.data):
                [move_time] = struct.unpack_from("<d", self.data, self.at)
                self.at += 8
            else:
                self._skip()
        return rules, move_time

    def request(self) -> tuple[int, list[int], list[int]]:
        """The request's number, its closed games, and the place of each question."""
        number: Mask = 0
        closed: list[int] = []
        places: list[int] = []
        end: Int = self._body(2)
        field: Int
        while field := self._field(end, 3):
            if field == 1:
                number = self._varint()
            elif field == 2:
                places.append(self.at)
                self.at = self._end()
            else:
                closed += self._numbers()
        return number, closed, places

    def question(self, place: Int, rules: Rules) -> tuple[int, int, Topic, Any]:
        """The game, seed and topic; and a `Result` or a `View`."""
        game: Mask = 0
        seed: Mask = 0
        topic: Topic = GAME_OVER
        body: Any = None
        self.at = place
        end: Int = self._end()
        field: Int
        while field := self._field(end, 5):
            if field == 1:
                game = self._varint()
            elif field == 2:
                seed = self._varint()
            elif field == 5:
                topic, body = GAME_OVER, self._result(3)
            else:
                topic, body = CHOOSE if field == 3 else ROUND_OVER, self._view(rules)
        if body is None:
            raise ConquianError("A question has no topic.")
        return game, seed, topic, body

    @cython.cfunc
    def _body(self, field: Int) -> Int:
        """Enter the message's body, which must be in this field, and return where it ends."""
        self.at = 0
        if self._field(len(self.data), 2) != field:
            raise ConquianError("The referee's message is not the one that is due.")
        return self._end()

    @cython.cfunc
    def _view(self, rules: Rules) -> View:
        """The history is most of a view, and many bots never use it, so it is left unread."""
        values: list[Any] = _NO_VIEW[:]
        moves: list[int] = []
        seats: list[list[int]] = []
        end: Int = self._end()
        message: bytes = self.data[self.at : end]
        field: Int
        while field := self._field(end, 17):
            if field == 14:
                self.at = self._end()
            elif field == 4:
                moves.append(self._move())
            elif field == 8:
                seats.append(self._seat())
            elif field in (5, 13):
                values[field] |= self._cards()
            elif field in (9, 11):
                values[field] += self._cards_in_order()
            elif field in (6, 7):
                values[field] = self._card_or_none()
            elif field == 17:
                values[field] = Outcome(*self._result(2)[:2])
            else:
                values[field] = self._varint()
        (
            _, seat, turn, phase, _, hand, offer, drawn, _, pile, stock_size, stock,
            turnovers_left, unseen, _, number, leader, outcome,
        ) = values  # fmt: skip
        if max(seat, turn) >= len(seats) or not 0 < phase < len(WIRE_PHASES):
            raise ConquianError("A view names an unknown seat or phase.")
        tables, hand_sizes = _column(seats, 0), _column(seats, 1)
        known, scores = _column(seats, 2), _column(seats, 3)
        fields = (
            seat, turn, WIRE_PHASES[phase], offer, drawn, stock_size, turnovers_left, number,
            leader, hand, unseen, tables, hand_sizes, known, scores, pile, stock, outcome,
        )  # fmt: skip
        return new_view(rules, tuple.__new__(Sight, fields), message, tuple(moves))

    @cython.cfunc
    def _seat(self) -> list[int]:
        """Its table, hand size, known cards and score."""
        values: list[int] = [0, 0, 0, 0]
        end: Int = self._end()
        field: Int
        while field := self._field(end, 4):
            if field in (1, 3):
                values[field - 1] |= self._cards()
            else:
                values[field - 1] = self._varint()
        return values

    @cython.cfunc
    def _result(self, last: Int) -> Result:
        """Read a `Result`, or with a `last` field of 2 an `Outcome`, which begins as one."""
        values: list[Any] = [None, (), None]
        end: Int = self._end()
        field: Int
        while field := self._field(end, last):
            if field == 2:
                values[1] += tuple(self._numbers())
            else:
                values[field - 1] = self._varint()
        return Result(*values)

    @cython.cfunc
    def _event(self) -> Mask:
        seat: Int = 0
        move: Mask = 0
        card: Mask = 0
        end: Int = self._end()
        field: Int
        while field := self._field(end, 3):
            if field == 1:
                seat = self._between(0, 3)
            elif field == 2:
                move = self._move()
            else:
                card = self._card_or_none()
        return step_of(seat, move, card)

    @cython.cfunc
    def _move(self) -> Mask:
        word: Mask = 0
        meld: Mask = 0
        discard: Mask = 0
        end: Int = self._end()
        field: Int
        while field := self._field(end, 3):
            if field == 1:
                word = WIRE_WORDS[self._between(1, 4)]
            elif field == 2:
                meld |= self._cards()
            else:
                discard = self._card_or_none()
        return word or code_of(meld, discard)

    @cython.cfunc
    def _cards(self) -> Mask:
        cards: Mask = 0
        end: Int = self._list_end()
        while self.at < end:
            cards |= self._card()
        return cards

    @cython.cfunc
    def _cards_in_order(self) -> tuple[int, ...]:
        cards = []
        end: Int = self._list_end()
        while self.at < end:
            cards.append(self._card())
        return tuple(cards)

    @cython.cfunc
    def _card(self) -> Mask:
        return card_numbered(self._between(1, 40))

    @cython.cfunc
    def _card_or_none(self) -> Mask:
        return card_numbered(self._between(0, 40))

    @cython.cfunc
    def _numbers(self) -> list[int]:
        numbers = []
        end: Int = self._list_end()
        while self.at < end:
            numbers.append(self._varint())
        return numbers

    @cython.cfunc
    def _field(self, end: Int, last: Mask) -> Int:
        """The next field's number, or 0 at the message's `end`. Those above `last` are skipped."""
        while self.at < end:
            tag: Mask = self._varint()
            field: Mask = tag >> 3
            self.wire_type = tag & 7
            if field == 0:
                raise ConquianError("The referee's message has a field with no number.")
            if field <= last:
                return field
            self._skip()
        return 0

    @cython.cfunc
    def _skip(self) -> None:
        if self.wire_type == _IS_VARINT:
            self._varint()
        elif self.wire_type == _IS_SIZED:
            self.at = self._end()
        elif self.wire_type == _IS_FIXED_64:
            self.at += 8
        elif self.wire_type == _IS_FIXED_32:
            self.at += 4
        else:
            raise ConquianError("The referee's message has a field of an unknown wire type.")

    @cython.cfunc
    def _list_end(self) -> Int:
        """Where a list of numbers ends. One that is not packed has a field for each number."""
        return self.at + 1 if self.wire_type == _IS_VARINT else self._end()

    @cython.cfunc
    def _end(self) -> Int:
        """Read the length of a message or a list, and return where it ends."""
        length: Int = self._between(0, len(self.data))
        return self.at + length

    @cython.cfunc
    def _between(self, least: Mask, most: Mask) -> Int:
        number: Mask = self._varint()
        if not least <= number <= most:
            raise ConquianError(f"The referee's message has {number} where {least} to {most} fit.")
        return number

    @cython.cfunc
    def _varint(self) -> Mask:
        number: Mask = 0
        shift: Int = 0
        while 0 <= self.at < len(self.data):
            byte: Mask = self.data[self.at]
            if shift == 63 and byte > 1:
                raise ConquianError("The referee's message has a number of more than 64 bits.")
            self.at += 1
            number |= (byte & 127) << shift
            if byte < 128:
                return number
            shift += 7
        raise ConquianError("The referee's message ends too soon.")


def read_history(view: bytes) -> tuple[int, ...]:
    """The steps in a `View` message."""
    reader: MessageReader = MessageReader(view)
    steps: list[int] = []
    field: Int
    while field := reader._field(len(view), 14):
        if field == 14:
            steps.append(reader._event())
        else:
            reader._skip()
    return tuple(steps)


@cython.cfunc
def _column(rows: list[list[int]], index: Int) -> tuple[int, ...]:
    return tuple([row[index] for row in rows])
