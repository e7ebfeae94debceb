"""The referee's requests and the views in them, serialised at speed.

Protobuf reads serialised messages laid end to end as one, with their lists joined. So each small
piece of a view is serialised once, and a view is a few lookups and a join.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from conquian.engine import bits, codes
from conquian.engine.bits import numbers, numbers_in_order
from conquian.engine.game import Topic
from conquian.engine.memo import Memo
from conquian.engine.round import Sight
from conquian.v1 import arena_pb2 as pb
from conquian.wire.values import NUMBER, encode_move, listed


def _field_head(number: int, length: int) -> bytes:
    """The tag and the length that go before a packed list or an embedded message."""
    head = [number << 3 | 2]
    while length > 127:
        head.append(length & 127 | 128)
        length >>= 7
    return bytes([*head, length])


def _heads(message: Any, field: str) -> Memo[int, bytes]:
    return Memo(partial(_field_head, message.DESCRIPTOR.fields_by_name[field].number))


def _short_heads(message: Any, field: str) -> list[bytes]:
    """For a field that is never longer than a pack. A list is quicker than a `Memo`."""
    return list(map(_heads(message, field).__getitem__, range(64)))


_HAND, _UNSEEN, _PILE, _STOCK, _MOVES, _HISTORY = (
    _short_heads(pb.View, field)
    for field in ("hand", "unseen", "pile", "stock", "moves", "history")
)
_MELD, _EVENT_MOVE = _short_heads(pb.Move, "meld"), _short_heads(pb.Event, "move")
_QUESTIONS = _heads(pb.Request, "questions")
_TOPICS = [_heads(pb.Question, topic.name.lower()) for topic in Topic]
_KIND_CARDS = pb.Move(kind=pb.Move.KIND_CARDS).SerializeToString()
_DISCARD_TAG = pb.Move(discard=pb.CARD_AC).SerializeToString()[:-1]


def _piece(**fields: Any) -> bytes:
    return pb.View(**fields).SerializeToString()


def _seat_start(public: tuple[int, int, int, int]) -> bytes:
    """A seat's piece up to the numbers of its table's cards, which come last."""
    down, hand_size, known, score = public
    seat = pb.Seat(hand_size=hand_size, known=listed(known), score=score).SerializeToString()
    seat += _field_head(pb.Seat.TABLE_FIELD_NUMBER, down)
    return _field_head(pb.View.SEATS_FIELD_NUMBER, len(seat) + down) + seat


def _scalars_piece(scalars: tuple[Any, ...]) -> bytes:
    seat, turn, phase, offer, drawn = scalars
    cards = {"offer": NUMBER[offer], "drawn": NUMBER[drawn]}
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


def before_discard(meld: int) -> bytes:
    """A serialised `Move` but for its last byte, which is the discard's number."""
    cards = numbers(meld)
    return _KIND_CARDS + (_MELD[len(cards)] + cards if cards else b"") + _DISCARD_TAG


def _move_bytes(move: int) -> bytes:
    if discard := move >> codes.DISCARD_SHIFT:
        return before_discard(move & bits.PACK) + numbers(discard)
    return encode_move(move).SerializeToString()


def _move_piece(move: int) -> bytes:
    data = _move_bytes(move)
    return _MOVES[len(data)] + data


def _move_start(meld: int) -> bytes:
    start = before_discard(meld)
    return _MOVES[len(start) + 1] + start


_EVENT_REST: Memo[tuple[int, int], bytes] = Memo(
    lambda event: pb.Event(seat=event[0], card=NUMBER[event[1]]).SerializeToString()
)
_SCALARS, _COUNTS, _SEAT_START = Memo(_scalars_piece), Memo(_counts_piece), Memo(_seat_start)
_MOVE, _MOVE_START, _EVENT = Memo(_move_piece), Memo(_move_start), Memo(_event_piece)


def encode_view(sight: Sight, history: Sequence[codes.Step], moves: Sequence[int]) -> bytes:
    """A serialised `View` message. The referee joins the three parts itself, to reuse some."""
    return encode_sight(sight) + encode_history(history) + encode_options([(m, 0) for m in moves])


def encode_sight(sight: Sight) -> bytes:
    hand, unseen, tables, sizes, known, scores, pile, stock, outcome = sight[9:]
    pieces = [
        _SCALARS[sight[:5]], _COUNTS[sight[5:9]],
        _HAND[hand.bit_count()], numbers(hand), _UNSEEN[unseen.bit_count()], numbers(unseen),
    ]  # fmt: skip
    for seat, table in enumerate(tables):
        start = _SEAT_START[table.bit_count(), sizes[seat], known[seat], scores[seat]]
        pieces += start, numbers(table)
    if pile:
        pieces += _PILE[len(pile)], numbers_in_order(pile)
    if stock:
        pieces += _STOCK[len(stock)], numbers_in_order(stock)
    if outcome is not None:
        pieces.append(_piece(outcome=pb.Outcome(**outcome._asdict())))
    return b"".join(pieces)


def encode_history(steps: Iterable[codes.Step]) -> bytes:
    return b"".join(map(_EVENT.__getitem__, steps))


def encode_options(options: codes.Options) -> bytes:
    data = b""
    for move, discards in options:
        if discards:
            last_bytes = numbers(discards)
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
