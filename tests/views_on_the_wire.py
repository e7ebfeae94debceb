"""A view as the engine sends it, and as protobuf itself would."""

from conquian import Move
from conquian._arena import CHOOSE
from conquian._arena.wire import encode_request
from conquian._native.wire_reading import MessageReader
from conquian.v1 import arena_pb2 as pb

NUMBER, GAME, SEED, CLOSED = 300, 7, 2**64 - 1, [0, 200]
_histories = {}  # shared, so that each view follows whichever came before it


def on_the_wire(view, result=None):
    return encode_request(NUMBER, [(GAME, SEED, CHOOSE, view, result)], CLOSED, _histories)


def read_view(rules, data):
    reader = MessageReader(data)
    number, closed, [place] = reader.request()
    game, seed, _, view = reader.question(place, rules)
    assert (number, game, seed, closed) == (NUMBER, GAME, SEED, CLOSED)
    return view


def number(card):
    return card.index + 1 if card else 0


def numbers(cards):
    return [number(card) for card in cards]


def encode_move(move):
    if move in (Move.PASS, Move.FORCE, Move.DRAW):
        return pb.Move(kind=f"KIND_{move}".upper())
    return pb.Move(kind="KIND_CARDS", meld=numbers(move.meld), discard=number(move.discard))


def by_protobuf(view, result=None):
    """The same request, built field by field from the view's public names."""
    message = pb.View(
        seat=view.seat,
        turn=view.turn,
        phase=f"PHASE_{view.phase.name}",
        moves=map(encode_move, view.moves),
        hand=numbers(view.hand),
        offer=number(view.offer),
        drawn=number(view.drawn),
        seats=[
            pb.Seat(table=numbers(table), hand_size=size, known=numbers(known), score=score)
            for table, size, known, score in zip(
                view.tables, view.hand_sizes, view.known, view.scores
            )
        ],
        pile=numbers(view.pile),
        stock_size=view.stock_size,
        stock=numbers(view.stock),
        turnovers_left=view.turnovers_left,
        unseen=numbers(view.unseen),
        history=[
            pb.Event(seat=seat, move=move and encode_move(move), card=number(card))
            for seat, move, card in view.history
        ],
        round=view.round,
        leader=view.leader,
        outcome=view.outcome and view.outcome._asdict(),
    )
    topic = {"round_over" if view.outcome else "choose": message}
    question = pb.Question(
        game=GAME, seed=SEED, **({"game_over": result._asdict()} if result else topic)
    )
    request = pb.Request(number=NUMBER, questions=[question], closed_games=CLOSED)
    return pb.RefereeMessage(request=request)
