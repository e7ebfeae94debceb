"""From a `View` message to a `View`."""

from typing import Any

from google.protobuf import descriptor_pb2
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

from conquian.engine import bits, codes
from conquian.engine.memo import Memo
from conquian.engine.round import Sight
from conquian.errors import ConquianError
from conquian.moves import Move, move_of, new_move
from conquian.outcome import Outcome, Phase
from conquian.rules import Rules
from conquian.v1 import arena_pb2 as pb
from conquian.view import View
from conquian.wire.values import CARD, REAL_CARD, decode_move, mask_of, winner_of
from conquian.wire.writing import before_discard

_PHASES = {pb.Phase.Value(f"PHASE_{phase.name}"): phase for phase in Phase}


def _shallow_pool() -> DescriptorPool:
    """The contract, with a view's moves and events left as the bytes that they are on the wire.

    They are most of a request. Looking their bytes up is far quicker than parsing them.
    """
    file = descriptor_pb2.FileDescriptorProto.FromString(pb.DESCRIPTOR.serialized_pb)
    view = next(message for message in file.message_type if message.name == "View")
    for field in view.field:
        if field.name in ("moves", "history"):
            field.type = field.TYPE_BYTES
            field.ClearField("type_name")
    pool = DescriptorPool()
    pool.Add(file)
    return pool


_POOL = _shallow_pool()
_ShallowMessage: Any = GetMessageClass(_POOL.FindMessageTypeByName("conquian.v1.RefereeMessage"))
_ShallowView: Any = GetMessageClass(_POOL.FindMessageTypeByName("conquian.v1.View"))


def read_referee_message(data: bytes) -> Any:
    """As `RefereeMessage.FromString`, for a reader that hands its views to `decode_view`."""
    return _ShallowMessage.FromString(data)


def _decode_event(data: bytes) -> codes.Step:
    event = pb.Event.FromString(data)
    move = decode_move(event.move) if event.HasField("move") else codes.TURN
    return event.seat, move, CARD[event.card]


def _decode_listed_move(data: bytes) -> Move:
    """Moves are too many to keep them all, but they share a few melds, so look that up."""
    meld = _MELD_FROM[data[:-1]]
    if meld is None or not 1 <= data[-1] <= 40:
        return move_of(decode_move(pb.Move.FromString(data)))
    return new_move(meld | codes.DISCARDS[data[-1]])


def _meld_before_discard(start: bytes) -> int | None:
    """The meld of any move that is `start` and then its discard's number, if there are such."""
    meld = bits.from_numbers(start[_MELD_AT:-1])
    return meld if before_discard(meld) == start else None


_MELD_AT = before_discard(bits.CARDS[-1]).index(40)
_MOVE_FROM, _MELD_FROM = Memo(_decode_listed_move), Memo(_meld_before_discard)
_EVENT_FROM = Memo(_decode_event)


class _WireView(View):
    """A view that decodes its message as it is read. Most bots never look at the history."""

    __slots__ = ("_message",)
    _message: Any

    def __getattr__(self, name: str) -> Any:
        if name not in ("_sight", "_history"):
            raise AttributeError(f"'View' object has no attribute {name!r}", name=name, obj=self)
        try:
            value = (_decode_sight if name == "_sight" else _decode_history)(self._message)
        except KeyError as error:
            raise ConquianError(f"A view holds the unknown card or phase {error}.") from None
        setattr(self, name, value)
        return value


def decode_view(rules: Rules, message: Any) -> View:
    if type(message) is not _ShallowView:
        message = _ShallowView.FromString(message.SerializeToString())
    view = object.__new__(_WireView)
    view._rules = rules
    view._message = message
    view._moves = tuple(map(_MOVE_FROM.__getitem__, message.moves[:]))
    return view


def _decode_history(message: Any) -> tuple[codes.Step, ...]:
    return tuple(map(_EVENT_FROM.__getitem__, message.history[:]))


def _decode_sight(message: pb.View) -> Sight:
    seats = message.seats[:]
    if max(message.seat, message.turn) >= len(seats):
        raise ConquianError("A view names a seat that it does not describe.")
    outcome = None
    if message.HasField("outcome"):
        outcome = Outcome(winner_of(message.outcome), tuple(message.outcome.points))
    return Sight(
        seat=message.seat,
        turn=message.turn,
        phase=_PHASES[message.phase],
        offer=CARD[message.offer],
        drawn=CARD[message.drawn],
        stock_size=message.stock_size,
        turnovers_left=message.turnovers_left,
        number=message.round,
        leader=message.leader,
        hand=mask_of(message.hand[:]),
        unseen=mask_of(message.unseen[:]),
        tables=tuple([mask_of(seat.table[:]) for seat in seats]),
        hand_sizes=tuple([seat.hand_size for seat in seats]),
        known=tuple([mask_of(seat.known[:]) for seat in seats]),
        scores=tuple([seat.score for seat in seats]),
        pile=tuple(map(REAL_CARD.__getitem__, message.pile[:])),
        stock=tuple(map(REAL_CARD.__getitem__, message.stock[:])),
        outcome=outcome,
    )
