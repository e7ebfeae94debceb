"""Damaged text and bytes go into every reader, and only our own errors come out."""

import io
import json
from contextlib import redirect_stdout, suppress
from random import Random

import pytest
from google.protobuf.message import DecodeError
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from conquian import Card, Cards, ConquianError, Move, Result, Rules, State, wire
from conquian.engine.game import CHOOSE
from conquian.rules import OPTIONS
from conquian.v1 import arena_pb2 as pb
from conquian_arena.errors import ArenaError
from conquian_arena.records.bots import Entrant, Limits, Program
from conquian_arena.records.export import export_line
from conquian_arena.records.reader import entries
from conquian_arena.records.work import Block, Conduct
from conquian_arena.referee.dealing import tickets
from conquian_arena.referee.faults import Fault
from conquian_arena.referee.game import LiveGame
from conquian_arena.referee.process import Exchange, Process, welcome
from conquian_arena.referee.replay import steps
from conquian_arena.terminal.cards import Painter
from conquian_arena.terminal.commentary import Commentary, print_whole
from conquian_arena.workbench.finding import refereed
from conquian_arena.workbench.frames import frames
from conquian_arena.workbench.picking import Picker
from recorded_games import recorded

RUMMY = Rules.rummy(players=3, max_rounds=1)
GAMES = [recorded(seed=2, forfeit_at=3), recorded(RUMMY, 1, forfeit_at=4)]
VIEWS = [
    state.view(state.seat) for game in GAMES for _, _, state, *_ in steps(game) if state.moves[1:]
]
PIECES = [*map(str, Cards("Ac 5h 6h 7h Kd")), *"1278,♥İßſ²٣\0\ud800\n ", "10h", "\ufeff"]
PIECES += ["meld", "discard", "pass", "force", "draw", "9" * 5000]
ODD = [None, True, -1, 0, 1, 2, 2**70, 0.5, 1e999, "", "pass", "Ac", "\x1b[2J\ud800", [], {}, [[]]]

notation = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def damaged(data, times):
    """Copies of `data` with bytes changed, dropped, repeated, added or cut off."""
    rng = Random(0)
    for _ in range(times):
        copy = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            at, size = rng.randint(0, len(copy)), rng.choice([1, 1, 1, 2, 9, len(copy)])
            part = copy[at : at + size]
            flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in part[:1]) + part[1:]
            copy[at : at + size] = rng.choice([b"", part * 2, rng.randbytes(1), flipped, flipped])
        yield bytes(copy)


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


def test_moves_rules_and_results_on_the_wire():
    move = wire.encode_move(Move.parse("meld 5h 6h 7h discard Kd")._code)
    for message in parsed(pb.Move, move.SerializeToString(), 2000):
        with suppress(ConquianError):
            code = wire.decode_move(message)
            assert wire.decode_move(wire.encode_move(code)) == code
    for message in parsed(pb.Rules, wire.encode_rules(RUMMY).SerializeToString(), 1000):
        with suppress(ConquianError):
            rules = wire.decode_rules(message)
            assert wire.decode_rules(wire.encode_rules(rules)) == rules
    for message in parsed(pb.Result, wire.encode_result(Result(1, (3, 100), 0)), 500):
        with suppress(ConquianError):
            result = wire.decode_result(message)
            assert wire.decode_result(pb.Result.FromString(wire.encode_result(result))) == result


def test_views_on_the_wire():
    view = VIEWS[-1]
    data = wire.encode_view(view._sight, view._history, [move._code for move in view.moves])
    assert wire.decode_view(RUMMY, pb.View.FromString(data)) == view
    names = [name for name, value in vars(type(view)).items() if isinstance(value, property)]
    for message in parsed(pb.View, data, 6000):
        with suppress(ConquianError):
            decoded = wire.decode_view(RUMMY, message)
            for name in names:
                str(getattr(decoded, name))


def test_a_bots_greeting():
    hello = pb.BotMessage(hello=pb.Hello(protocol=wire.PROTOCOL)).SerializeToString()
    usual = welcome(hello, RUMMY, Limits())
    for data in damaged(hello, 500):
        with suppress(Fault):
            assert welcome(data, RUMMY, Limits()) == usual


class Canned(Process):
    def __init__(self, data):
        super().__init__()
        self._data = data

    def exchange(self, request):
        return Exchange(self._data, 0.001, "")

    def close(self):
        pass


@pytest.mark.parametrize(
    "choice",
    [
        {"index": 1},
        {"move": wire.encode_move(Move.parse("meld 5h 6h 7h discard Kd")._code)},
        {"failure": pb.Failure(kind=pb.Failure.KIND_MEMORY, message="é", trace="here")},
    ],
    ids=["index", "move", "failure"],
)
def test_a_bots_reply_is_played_or_forfeits(choice):
    seats = (Entrant(1, "bot", 1, Program("")),) * 3
    block = Block("", 0, 0, RUMMY, Limits(), seats, (Conduct(),) * 3, tickets(b"", seats, 0, [0]))
    answer = pb.Answer(game=7, microseconds=50, log="hé", **choice)
    reply = pb.BotMessage(reply=pb.Reply(number=1, answers=[answer])).SerializeToString()
    heard = 0
    for data in damaged(reply, 1500):
        with suppress(Fault):
            answers, times, _ = Canned(data).ask([7], [b""])
            heard += 1
            game = LiveGame(block, block.tickets[0])
            game.advance([frozenset({CHOOSE})] * 3)
            game.answer(answers[0], times[0])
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
