"""The SDK's values as protobuf messages, and back. Not public."""

import signal
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from conquian.engine import bits, codes
from conquian.engine.game import Topic
from conquian.engine.round import Sight
from conquian.errors import ConquianError
from conquian.moves import Move, move_of
from conquian.outcome import Outcome, Phase, Result
from conquian.rules import Rules
from conquian.v1 import arena_pb2 as pb
from conquian.view import View

PROTOCOL = 1
SERVICE, METHOD = "conquian.v1.Referee", "Play"
MAX_MESSAGE = 4 << 20
REPLY_AFTER = 0.005  # seconds of work; later questions are asked again, each with a whole clock
PRINT_LIMIT = 8 << 10  # of the log for one question
WHERE_SIGNAL = signal.SIGUSR1  # has a Python bot print its stack, before it is ended

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """A function's results, with hits at the speed of a dict. It starts afresh when full."""

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= 1 << 15:
            self.clear()
        value = self[key] = self._function(key)
        return value


_NUMBER: dict[int, Any] = {0: 0} | {card: index + 1 for card, index in bits.INDEX.items()}
_CARD = {number: card for card, number in _NUMBER.items()}
_KINDS = {
    codes.PASS: pb.Move.KIND_PASS,
    codes.FORCE: pb.Move.KIND_FORCE,
    codes.DRAW: pb.Move.KIND_DRAW,
}
_CARDLESS = {kind: code for code, kind in _KINDS.items()}
_PHASES = {pb.Phase.Value(f"PHASE_{phase.name}"): phase for phase in Phase}


def _numbers(cards: int) -> list[Any]:
    return [_NUMBER[card] for card in bits.each(cards)]


def _mask(numbers: Iterable[int]) -> int:
    return sum(map(_CARD.__getitem__, numbers))


def encode_rules(rules: Rules) -> pb.Rules:
    fields: dict[str, Any] = {"players": rules.players} | rules.to_dict()
    fields["game"] = fields.pop("name")
    fields |= {key: f"{key}_{word}".upper() for key, word in fields.items() if type(word) is str}
    return pb.Rules(**fields)


def decode_rules(message: pb.Rules) -> Rules:
    if message.game == pb.Rules.GAME_CLASSIC:
        return Rules.classic()

    def word(enum: Any, number: int) -> str:
        return str(enum.Name(number).partition("_")[2]) if number in enum.values() else "unknown"

    return Rules.from_dict(
        {
            "name": word(pb.Rules.Game, message.game),
            "scoring": word(pb.Rules.Scoring, message.scoring),
            "pickup": word(pb.Rules.Pickup, message.pickup),
        }
        | {key: getattr(message, key) for key in ("players", "turnovers", "target", "max_rounds")}
    )


def encode_move(move: int) -> pb.Move:
    if move in _KINDS:
        return pb.Move(kind=_KINDS[move])
    discard = _NUMBER[move >> codes.DISCARD_SHIFT]
    return pb.Move(kind=pb.Move.KIND_CARDS, meld=_numbers(move & bits.PACK), discard=discard)


def decode_move(message: pb.Move) -> int:
    """The move that a message holds. It may come from a stranger, so nothing is assumed."""
    meld, discard = message.meld[:41], message.discard
    if message.kind in _CARDLESS and not meld and not discard:
        return _CARDLESS[message.kind]
    if message.kind != pb.Move.KIND_CARDS or not (meld or discard):
        raise ConquianError("A move needs a kind, and has cards exactly when that is KIND_CARDS.")
    if discard not in _CARD or not all(1 <= number <= 40 for number in meld):
        raise ConquianError("Cards are numbered from 1 to 40.")
    if len(set(meld)) != len(meld):
        raise ConquianError("A move lists a card twice.")
    return _mask(meld) | _CARD[discard] << codes.DISCARD_SHIFT


def encode_result(result: Result) -> bytes:
    return pb.Result(**result._asdict()).SerializeToString()


def decode_result(message: pb.Result) -> Result:
    forfeiter = message.forfeiter if message.HasField("forfeiter") else None
    return Result(_winner(message), tuple(message.totals), forfeiter)


def _winner(message: pb.Result | pb.Outcome) -> int | None:
    return message.winner if message.HasField("winner") else None


# Protobuf reads serialised messages laid end to end as one, with their lists joined. So each
# small piece of a view is serialised once, and a view is a few lookups and a join.


def _piece(**fields: Any) -> bytes:
    return pb.View(**fields).SerializeToString()


def _event_piece(step: codes.Step) -> bytes:
    seat, move, card = step
    event = pb.Event(seat=seat, move=encode_move(move) if move else None, card=_NUMBER[card])
    return _piece(history=[event])


def _seat_piece(public: tuple[int, int, int, int]) -> bytes:
    table, size, known, score = public
    seat = pb.Seat(table=_numbers(table), hand_size=size, known=_numbers(known), score=score)
    return _piece(seats=[seat])


def _scalars_piece(scalars: tuple[Any, ...]) -> bytes:
    seat, turn, phase, offer, drawn, stock_size, turnovers_left = scalars
    return _piece(
        seat=seat,
        turn=turn,
        phase=f"PHASE_{phase.name}",
        offer=_NUMBER[offer],
        drawn=_NUMBER[drawn],
        stock_size=stock_size,
        turnovers_left=turnovers_left,
    )


_SCALARS = Memo(_scalars_piece)
_ROUND: Memo[tuple[Any, ...], bytes] = Memo(lambda pair: _piece(round=pair[0], leader=pair[1]))
_HAND: Memo[int, bytes] = Memo(lambda cards: _piece(hand=_numbers(cards)))
_UNSEEN: Memo[int, bytes] = Memo(lambda cards: _piece(unseen=_numbers(cards)))
_PILE: Memo[int, bytes] = Memo(lambda card: _piece(pile=[_NUMBER[card]]))
_STOCK: Memo[int, bytes] = Memo(lambda card: _piece(stock=[_NUMBER[card]]))
_MOVE: Memo[int, bytes] = Memo(lambda move: _piece(moves=[encode_move(move)]))
_EVENT = Memo(_event_piece)
_SEAT = Memo(_seat_piece)
_C, _D, _H, _S = (bits.LANE << 16 * suit for suit in range(4))


def encode_view(sight: Sight, history: Sequence[codes.Step], moves: Sequence[int]) -> bytes:
    """A serialised `View` message."""
    hand, unseen = sight.hand, sight.unseen
    seats = zip(sight.tables, sight.hand_sizes, sight.known, sight.scores, strict=False)
    pieces = [
        _SCALARS[sight[:7]],
        _ROUND[sight[7:9]],
        *(_HAND[hand & _C], _HAND[hand & _D], _HAND[hand & _H], _HAND[hand & _S]),
        *(_UNSEEN[unseen & _C], _UNSEEN[unseen & _D], _UNSEEN[unseen & _H], _UNSEEN[unseen & _S]),
        *map(_SEAT.__getitem__, seats),
        *map(_PILE.__getitem__, sight.pile),
        *map(_STOCK.__getitem__, sight.stock),
        *map(_MOVE.__getitem__, moves),
        *map(_EVENT.__getitem__, history),
    ]
    if sight.outcome is not None:
        pieces.append(_piece(outcome=pb.Outcome(**sight.outcome._asdict())))
    return b"".join(pieces)


def _field_head(field: tuple[int, int]) -> bytes:
    """The tag and the length that go before an embedded message."""
    number, length = field
    head = [number << 3 | 2]
    while length > 127:
        head.append(length & 127 | 128)
        length >>= 7
    return bytes([*head, length])


_HEAD = Memo(_field_head)
_TOPIC_FIELDS = [pb.Question.DESCRIPTOR.fields_by_name[t.name.lower()].number for t in Topic]


def question_start(game: int, seed: int) -> bytes:
    """The part of a serialised `Question` that stays the same throughout a game."""
    return pb.Question(game=game, seed=seed).SerializeToString()


def encode_question(start: bytes, topic: Topic, body: bytes) -> bytes:
    """A piece of a `Request`, wrapped by hand to save parsing the view and writing it again."""
    question = start + _HEAD[_TOPIC_FIELDS[topic], len(body)] + body
    return _HEAD[pb.Request.QUESTIONS_FIELD_NUMBER, len(question)] + question


def encode_request(number: int, questions: Iterable[bytes], closed: Iterable[int]) -> bytes:
    """A serialised `RefereeMessage`."""
    request = pb.Request(number=number, closed_games=closed).SerializeToString()
    request += b"".join(questions)
    return _field_head((pb.RefereeMessage.REQUEST_FIELD_NUMBER, len(request))) + request


def _decode_event(data: bytes) -> codes.Step:
    event = pb.Event.FromString(data)
    move = decode_move(event.move) if event.HasField("move") else codes.TURN
    return event.seat, move, _CARD[event.card]


_MOVE_FROM: Memo[bytes, Move] = Memo(lambda data: move_of(decode_move(pb.Move.FromString(data))))
_EVENT_FROM = Memo(_decode_event)


class _WireView(View):
    """A view that decodes its message as it is read. Most bots never look at the history."""

    __slots__ = ("_message",)
    _message: pb.View

    def __getattr__(self, name: str) -> Any:
        if name not in ("_sight", "_history"):
            raise AttributeError(f"'View' object has no attribute {name!r}", name=name, obj=self)
        try:
            value = (_decode_sight if name == "_sight" else _decode_history)(self._message)
        except KeyError as error:
            raise ConquianError(f"A view holds the unknown card or phase {error}.") from None
        setattr(self, name, value)
        return value


def decode_view(rules: Rules, message: pb.View) -> View:
    view = object.__new__(_WireView)
    view._rules = rules
    view._message = message
    view._moves = tuple([_MOVE_FROM[move.SerializeToString()] for move in message.moves])
    return view


def _decode_history(message: pb.View) -> tuple[codes.Step, ...]:
    return tuple([_EVENT_FROM[event.SerializeToString()] for event in message.history])


def _decode_sight(message: pb.View) -> Sight:
    seats = message.seats[:]
    outcome = None
    if message.HasField("outcome"):
        outcome = Outcome(_winner(message.outcome), tuple(message.outcome.points))
    return Sight(
        seat=message.seat,
        turn=message.turn,
        phase=_PHASES[message.phase],
        offer=_CARD[message.offer],
        drawn=_CARD[message.drawn],
        stock_size=message.stock_size,
        turnovers_left=message.turnovers_left,
        number=message.round,
        leader=message.leader,
        hand=_mask(message.hand[:]),
        unseen=_mask(message.unseen[:]),
        tables=tuple([_mask(seat.table[:]) for seat in seats]),
        hand_sizes=tuple([seat.hand_size for seat in seats]),
        known=tuple([_mask(seat.known[:]) for seat in seats]),
        scores=tuple([seat.score for seat in seats]),
        pile=tuple(map(_CARD.__getitem__, message.pile[:])),
        stock=tuple(map(_CARD.__getitem__, message.stock[:])),
        outcome=outcome,
    )
