"""The SDK's values as protobuf messages, and back. Not public."""

import signal
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError

from conquian.engine import bits, codes
from conquian.engine.game import Topic
from conquian.engine.memo import Memo
from conquian.engine.round import Sight
from conquian.errors import ConquianError
from conquian.moves import Move, move_of, new_move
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

_NUMBER: dict[int, Any] = {0: 0} | {card: index + 1 for card, index in bits.INDEX.items()}
_CARD = {number: card for card, number in _NUMBER.items()}
_REAL_CARD = {number: card for number, card in _CARD.items() if card}
_KINDS = {
    codes.PASS: pb.Move.KIND_PASS,
    codes.FORCE: pb.Move.KIND_FORCE,
    codes.DRAW: pb.Move.KIND_DRAW,
}
_CARDLESS = {kind: code for code, kind in _KINDS.items()}
_PHASES = {pb.Phase.Value(f"PHASE_{phase.name}"): phase for phase in Phase}


def _suit_table(suit: int) -> list[bytes]:
    table = [b""]
    for number in range(10 * suit + 1, 10 * suit + 11):
        byte = bytes([number])
        table += [lower + byte for lower in table]
    return table


_CLUBS, _DIAMONDS, _HEARTS, _SPADES = map(_suit_table, range(4))


def _numbers(cards: int) -> Any:
    """The cards' numbers as bytes, which is also how protobuf packs a list of them."""
    return (
        _CLUBS[cards & 1023]
        + _DIAMONDS[cards >> 16 & 1023]
        + _HEARTS[cards >> 32 & 1023]
        + _SPADES[cards >> 48]
    )


def _mask(numbers: Iterable[int]) -> int:
    return sum(map(_REAL_CARD.__getitem__, set(numbers)))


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


# Protobuf reads serialised messages laid end to end as one, with their lists joined. So the
# library serialises each small piece of a view once, and a view is a few lookups and a join.


def _field_head(number: int, length: int) -> bytes:
    """The tag and the length that go before a packed list or an embedded message."""
    head = [number << 3 | 2]
    while length > 127:
        head.append(length & 127 | 128)
        length >>= 7
    return bytes([*head, length])


def _heads(message: Any, field: str) -> Memo[int, bytes]:
    return Memo(partial(_field_head, message.DESCRIPTOR.fields_by_name[field].number))


_HAND, _UNSEEN, _PILE, _STOCK, _SEATS, _MOVES, _HISTORY = (
    _heads(pb.View, field)
    for field in ("hand", "unseen", "pile", "stock", "seats", "moves", "history")
)
_TABLE, _MELD, _EVENT_MOVE = (
    _heads(pb.Seat, "table"),
    _heads(pb.Move, "meld"),
    _heads(pb.Event, "move"),
)
_QUESTIONS = _heads(pb.Request, "questions")
_TOPICS = [_heads(pb.Question, topic.name.lower()) for topic in Topic]
_KIND_CARDS = pb.Move(kind=pb.Move.KIND_CARDS).SerializeToString()
_DISCARD_TAG = pb.Move(discard=pb.CARD_AC).SerializeToString()[:-1]


def _piece(**fields: Any) -> bytes:
    return pb.View(**fields).SerializeToString()


def _seat_piece(public: tuple[int, int, int, int]) -> bytes:
    table = _numbers(public[0])
    seat = _TABLE[len(table)] + table + _SEAT_REST[public[1:]]
    return _SEATS[len(seat)] + seat


def _scalars_piece(scalars: tuple[Any, ...]) -> bytes:
    seat, turn, phase, offer, drawn = scalars
    cards = {"offer": _NUMBER[offer], "drawn": _NUMBER[drawn]}
    return _piece(seat=seat, turn=turn, phase=f"PHASE_{phase.name}", **cards)


def _counts_piece(counts: tuple[Any, ...]) -> bytes:
    names = "stock_size", "turnovers_left", "round", "leader"
    return _piece(**dict(zip(names, counts, strict=True)))


def _event_piece(step: codes.Step) -> bytes:
    seat, move, card = step
    event = _EVENT_REST[seat, card]
    if move:
        data = _move_bytes(move)
        event += _EVENT_MOVE[len(data)] + data
    return _HISTORY[len(event)] + event


def _before_discard(meld: int) -> bytes:
    """A serialised `Move` but for its last byte, which is the discard's number."""
    cards = _numbers(meld)
    return _KIND_CARDS + (_MELD[len(cards)] + cards if cards else b"") + _DISCARD_TAG


def _move_bytes(move: int) -> bytes:
    if discard := move >> codes.DISCARD_SHIFT:
        return _before_discard(move & bits.PACK) + bytes([_NUMBER[discard]])
    return encode_move(move).SerializeToString()


def _move_piece(move: int) -> bytes:
    data = _move_bytes(move)
    return _MOVES[len(data)] + data


_MOVE_START: Memo[int, bytes] = Memo(lambda meld: _move_piece(meld | 1 << codes.DISCARD_SHIFT)[:-1])
_SEAT_REST: Memo[tuple[int, int, int], bytes] = Memo(
    lambda s: pb.Seat(hand_size=s[0], known=_numbers(s[1]), score=s[2]).SerializeToString()
)
_EVENT_REST: Memo[tuple[int, int], bytes] = Memo(
    lambda event: pb.Event(seat=event[0], card=_NUMBER[event[1]]).SerializeToString()
)
_SCALARS, _COUNTS, _SEAT = Memo(_scalars_piece), Memo(_counts_piece), Memo(_seat_piece)
_MOVE, _EVENT = Memo(_move_piece), Memo(_event_piece)
_number_of = _NUMBER.__getitem__


def encode_view(sight: Sight, history: Sequence[codes.Step], moves: Sequence[int]) -> bytes:
    """A serialised `View` message. The referee joins the three parts itself, to reuse some."""
    return encode_sight(sight) + encode_history(history) + encode_options([(m, 0) for m in moves])


def encode_sight(sight: Sight) -> bytes:
    hand, unseen, tables, sizes, known, scores, pile, stock, outcome = sight[9:]
    held, hidden = _numbers(hand), _numbers(unseen)
    scalars, counts = _SCALARS[sight[:5]], _COUNTS[sight[5:9]]
    pieces = [scalars, counts, _HAND[len(held)], held, _UNSEEN[len(hidden)], hidden]
    for seat, table in enumerate(tables):
        pieces.append(_SEAT[table, sizes[seat], known[seat], scores[seat]])
    if pile:
        pieces += _PILE[len(pile)], bytes(map(_number_of, pile))
    if stock:
        pieces += _STOCK[len(stock)], bytes(map(_number_of, stock))
    if outcome is not None:
        pieces.append(_piece(outcome=pb.Outcome(**outcome._asdict())))
    return b"".join(pieces)


def encode_history(steps: Iterable[codes.Step]) -> bytes:
    return b"".join(map(_EVENT.__getitem__, steps))


def encode_options(options: codes.Options) -> bytes:
    data = b""
    for move, discards in options:
        if discards:
            last_bytes = _numbers(discards)
            # These moves differ in their last byte alone, so put the same start before each.
            data += last_bytes.replace(b"", _MOVE_START[move], len(last_bytes))
        else:
            data += _MOVE[move]
    return data


def question_start(game: int, seed: int) -> bytes:
    """The part of a serialised `Question` that stays the same throughout a game."""
    return pb.Question(game=game, seed=seed).SerializeToString()


def encode_question(start: bytes, topic: Topic, body: bytes) -> bytes:
    """A piece of a `Request`, wrapped by hand to save parsing the view and writing it again."""
    question = start + _TOPICS[topic][len(body)] + body
    return _QUESTIONS[len(question)] + question


def encode_request(number: int, questions: Iterable[bytes], closed: Iterable[int]) -> bytes:
    """A serialised `RefereeMessage`."""
    request = pb.Request(number=number, closed_games=closed).SerializeToString()
    request += b"".join(questions)
    return _field_head(pb.RefereeMessage.REQUEST_FIELD_NUMBER, len(request)) + request


def _decode_event(data: bytes) -> codes.Step:
    event = pb.Event.FromString(data)
    move = decode_move(event.move) if event.HasField("move") else codes.TURN
    return event.seat, move, _CARD[event.card]


def _decode_listed_move(data: bytes) -> Move:
    """Moves are too many to keep them all, but they share a few melds, so look that up."""
    meld = _MELD_FROM[data[:-1]]
    if meld is not None and 1 <= data[-1] <= 40:
        return new_move(meld | _CARD[data[-1]] << codes.DISCARD_SHIFT)
    return move_of(decode_move(pb.Move.FromString(data)))


def _meld_before_discard(start: bytes) -> int | None:
    """The meld of any move that is `start` and then its discard's number, if there are such."""
    with suppress(ConquianError, DecodeError):
        meld = decode_move(pb.Move.FromString(start + b"\1")) & bits.PACK
        if _before_discard(meld) == start:
            return meld
    return None


_MOVE_FROM, _MELD_FROM = Memo(_decode_listed_move), Memo(_meld_before_discard)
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
    view._moves = tuple([_MOVE_FROM[move.SerializeToString()] for move in message.moves[:]])
    return view


def _decode_history(message: pb.View) -> tuple[codes.Step, ...]:
    return tuple([_EVENT_FROM[event.SerializeToString()] for event in message.history[:]])


def _decode_sight(message: pb.View) -> Sight:
    seats = message.seats[:]
    if max(message.seat, message.turn) >= len(seats):
        raise ConquianError("A view names a seat that it does not describe.")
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
        pile=tuple(map(_REAL_CARD.__getitem__, message.pile[:])),
        stock=tuple(map(_REAL_CARD.__getitem__, message.stock[:])),
        outcome=outcome,
    )
