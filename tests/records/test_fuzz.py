"""Damaged text and bytes go into every reader, and only our own errors come out."""

import io
import json
from contextlib import redirect_stdout, suppress

import pytest
from google.protobuf.message import DecodeError
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from conquian import Card, Cards, ConquianError, Move, Rules, State
from conquian._arena import wire
from conquian._engine.game import CHOOSE
from conquian.rules import OPTIONS
from conquian.v1 import arena_pb2 as pb
from conquian_arena.bot_process.protocol import Conversation, welcome
from conquian_arena.errors import ArenaError
from conquian_arena.league.lookup import refereed
from conquian_arena.play.move_picker import Picker
from conquian_arena.records.bots import Limits
from conquian_arena.records.export import export_line
from conquian_arena.records.reader import entries
from conquian_arena.referee.dealing import deals as dealt
from conquian_arena.referee.faults import Fault
from conquian_arena.referee.game import LiveGame
from conquian_arena.referee.replay import steps
from conquian_arena.reports.frames import frames
from conquian_arena.terminal.cards import Painter
from conquian_arena.terminal.commentary import Commentary, print_whole
from damage import ODD, damaged
from recorded_games import recorded
from views_on_the_wire import encode_move

RUMMY = Rules.rummy(players=3, max_rounds=1)
GAMES = [recorded(seed=2, forfeit_at=3), recorded(RUMMY, 1, forfeit_at=4)]
VIEWS = [
    state.view(state.seat) for game in GAMES for _, _, state, *_ in steps(game) if state.moves[1:]
]
PIECES = [*map(str, Cards("Ac 5h 6h 7h Kd")), *"1278,♥İßſ²٣\0\ud800\n ", "10h", "\ufeff"]
PIECES += ["meld", "discard", "pass", "force", "draw", "9" * 5000]

notation = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def parsed(kind, data, times):
    """The damaged copies of a message that protobuf itself accepts."""
    found = []
    for copy in damaged(data, times):
        with suppress(DecodeError):
            found.append(kind.FromString(copy))
    assert len(found) > times / 20
    return found


def read_notation(text):
    for kind in (Card, Cards, Move):
        with suppress(ConquianError):
            value = kind.parse(text)
            assert kind.parse(str(value)) == value
    with suppress(ConquianError):
        assert len(State.deal(Rules.classic(), text).stock) == 19


@given(notation)
def test_jumbled_notation(text):
    read_notation(text)


@pytest.mark.parametrize("text", ["7♥", "meld 5h 6h 7h discard K♦", str(Cards.ALL)], ids=range(3))
def test_damaged_notation(text):
    for data in damaged(text.encode(), 1000):
        read_notation(data.decode(errors="surrogateescape"))


def test_rules():
    for key in ("name", "other", *OPTIONS):
        for value in ODD:
            for name in ("classic", "rummy"):
                with suppress(ConquianError):
                    rules = Rules.from_dict({"name": name, key: value})
                    assert Rules.from_dict(rules.to_dict()) == rules


@given(st.sampled_from(VIEWS), st.lists(notation.filter(str.strip), max_size=3))
def test_what_a_person_types(view, lines):
    picker = Picker(view)
    for line in lines:
        with suppress(ConquianError):
            assert picker.read(line) in (None, *view.moves)


def test_moves_on_the_wire():
    move = encode_move(Move.parse("meld 5h 6h 7h discard Kd"))
    for message in parsed(pb.Move, move.SerializeToString(), 2000):
        with suppress(ConquianError):
            decoded = wire.decode_move(message)
            assert wire.decode_move(encode_move(decoded)) == decoded


def test_a_bots_greeting():
    hello = pb.BotMessage(hello=pb.Hello(protocol=1)).SerializeToString()
    usual = welcome(hello, RUMMY, Limits(), {})
    for data in damaged(hello, 500):
        with suppress(Fault):
            assert welcome(data, RUMMY, Limits(), {}) == usual


@pytest.mark.parametrize(
    "choice",
    [
        {"index": 1},
        {"move": encode_move(Move.parse("meld 5h 6h 7h discard Kd"))},
        {"failure": pb.Failure(kind=pb.Failure.KIND_MEMORY, message="é", trace="here")},
    ],
    ids=["index", "move", "failure"],
)
def test_a_bots_reply_is_played_or_forfeits(choice):
    [deal] = dealt(b"", [("bot", 1)] * 3, 0, [0])
    answer = pb.Answer(game=7, microseconds=50, log="hé", **choice)
    reply = pb.BotMessage(reply=pb.Reply(number=1, answers=[answer])).SerializeToString()
    heard = 0
    for data in damaged(reply, 1500):
        with suppress(Fault):
            game, conversation = LiveGame(RUMMY, deal), Conversation(Limits())
            game.advance([frozenset({CHOOSE})] * 3)
            conversation.request(asked := [game.question._replace(game=7)])
            [answer] = conversation.answers(data, asked, 0.001)
            heard += 1
            game.judge(answer)
    assert 50 < heard < 1500


def shown(path, data):
    """Whether the file is accepted, in which case it must replay as harmless text."""
    path.write_bytes(data)
    try:
        games = [refereed(entry) for entry in entries(path)]
    except ArenaError as error:
        assert str(error).startswith(str(path)) and len(str(error)) < len(str(path)) + 500
        return False
    for game in games:
        painter = Painter(Console(file=io.StringIO(), width=80), game.rules, game.bots)
        with redirect_stdout(io.StringIO()) as printed:
            print_whole(Commentary(painter, game, frames(game), None, None))
        assert b"\x1b" not in printed.getvalue().encode()
    return True


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_damaged_bytes_in_a_game_file(tmp_path, encoding):
    text = export_line(GAMES[0]) + "\n" + json.dumps(json.loads(export_line(GAMES[1])), indent=1)
    verdicts = {shown(tmp_path / "games", data) for data in damaged(text.encode(encoding), 400)}
    assert verdicts == {True, False}


def altered(value):
    """`value` with each of its parts in turn dropped, or replaced by each odd value."""
    yield from ODD
    if isinstance(value, dict):
        for key, part in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: new} for new in altered(part))
    elif isinstance(value, list) and value:
        yield from (value[:-1], value + value[-1:])
        yield from ([*value[:-1], new] for new in altered(value[-1]))


def test_every_field_of_a_game_file_with_every_odd_value(tmp_path):
    variants = altered(json.loads(export_line(GAMES[1])))
    verdicts = {shown(tmp_path / "games", json.dumps(fields).encode()) for fields in variants}
    assert verdicts == {True, False}
