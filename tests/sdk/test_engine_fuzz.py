"""Hostile bytes and bad arguments raise in the compiled engine, and never crash it.

`make test-sanitised` runs these with checks that also catch a bad read which happens not to crash.
"""

import inspect
import resource
import sys
from collections import Counter
from contextlib import suppress
from random import Random

import psutil
import pytest

from conquian import ConquianError, Move, Result, View, _extension
from conquian._arena import unpack_rounds
from conquian._engine import bits
from conquian._engine.chance import AuthorsChance, SplitMix
from conquian._engine.sampling import Sampler
from conquian._extension.compiled import PARTS
from conquian._native.packing import pack_round
from conquian._native.wire_reading import MessageReader
from conquian._native.wire_writing import (
    MessageWriter,
    begin_reply,
    encode_cannot_start,
    encode_hello,
    encode_ready,
)
from conquian._runtime.protocol import KIND_MEMORY, Failure
from conquian.v1 import arena_pb2 as pb
from damage import ODD, damaged
from positions import RULE_SETS, states
from views_on_the_wire import by_protobuf, encode_move, on_the_wire, read_view

STATES = [list(states(rules, 1))[at] for rules in RULE_SETS[:4] for at in (0, -8, -1)]
PROPERTIES = [name for name, value in vars(View).items() if isinstance(value, property)]
# These work or allocate in proportion to a number. A mask in its place would ask for terabytes.
TAKE_A_COUNT = {"Encoder", "count_wins", "deal_rounds"}


@pytest.fixture(autouse=True)
def bounded_memory():
    """So that a size taken from a hostile number fails the test, and leaves the machine alone."""
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    most = psutil.Process().memory_info().vms + (1 << 30)
    if soft == resource.RLIM_INFINITY or soft > most:
        resource.setrlimit(resource.RLIMIT_AS, (most, hard))
    yield
    resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


@pytest.mark.parametrize("state", STATES, ids=lambda state: f"{state.rules} {state.phase}")
def test_damaged_requests(state):
    read, rng = 0, Random(0)
    for data in damaged(on_the_wire(state.view(state.seat)), 1000):
        with suppress(ConquianError):
            reader = MessageReader(data)
            for place in reader.request()[2]:
                view = reader.question(place, state.rules)[3]
                if not isinstance(view, Result):
                    read += len([str(getattr(view, name)) for name in PROPERTIES]) > 0
                    # It may be a position that play cannot reach, or list an illegal move.
                    with suppress(IndexError, AssertionError):
                        sample = view.sample(rng)
                        hash(sample)
                        sample.playout(rng, rng.choice(["random", "counter"]))
                        for move in view.moves[-1:]:
                            view.playouts(move, 1, rng, "counter")
    assert read > 50


@pytest.mark.parametrize(
    "result", [Result(1, (3, 300), 0), Result(None, (0, 0)), Result(0, (1, 0))]
)
def test_results_are_written_as_protobuf_would_and_read_back(result):
    view = STATES[0].view(0)
    data = on_the_wire(view, result)
    assert pb.RefereeMessage.FromString(data) == by_protobuf(view, result)
    reader = MessageReader(data)
    assert reader.question(*reader.request()[2], view.rules)[3] == result


def test_a_bots_messages_are_written_as_protobuf_would():
    failure = Failure(KIND_MEMORY, "é" * 200, "lone \udc80", "bot.py, line 1", "torch")
    expected = pb.Failure(**failure._asdict() | {"kind": "KIND_MEMORY", "trace": "lone \\udc80"})
    legal, illegal = (Move.PASS._code, Move.FORCE._code), Move.parse("meld 5h 6h 7h discard Kd")
    writer = begin_reply(300)
    for game, add in enumerate(
        [
            lambda: writer.add_choice(legal[0], legal),
            lambda: writer.add_choice(illegal._code, legal),
            lambda: writer.add_failure(failure),
        ]
    ):
        writer.open_answer(game)
        add()
        writer.close_answer(0.25, "x" * 5000 * game)
    answers = [
        pb.Answer(game=game, microseconds=250_000, log="x" * 5000 * game, **choice)
        for game, choice in enumerate(
            [{"index": 0}, {"move": encode_move(illegal)}, {"failure": expected}]
        )
    ]
    for data, body in [
        (encode_hello(1), {"hello": pb.Hello(protocol=1)}),
        (encode_ready(False, False), {"ready": pb.Ready()}),
        (encode_ready(False, True), {"ready": pb.Ready(skip_game_over=True)}),
        (encode_cannot_start(failure), {"cannot_start": expected}),
        (writer.finish(), {"reply": pb.Reply(number=300, answers=answers)}),
    ]:
        assert pb.BotMessage.FromString(data) == pb.BotMessage(**body)


def every_message(message):
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from every_message(inner)


@pytest.mark.parametrize("state", STATES, ids=lambda state: f"{state.rules} {state.phase}")
def test_unknown_fields_are_skipped_in_every_message(state):
    view = state.view(state.seat)
    request = by_protobuf(view)
    # Field 100 in each of the four wire types.
    unknown = b"\xa0\x06\xff\x01" + b"\xa1\x0612345678" + b"\xa2\x06\x02ab" + b"\xa5\x061234"
    for message in list(every_message(request)):
        message.MergeFromString(unknown)
    assert read_view(state.rules, request.SerializeToString()) == view


def test_a_list_of_numbers_need_not_be_packed():
    data = b"\x12\x08" + b"\x18\xc8\x01" + b"\x1a\x01\x05" + b"\x18\x06"
    assert pb.RefereeMessage.FromString(data).request.closed_games == [200, 5, 6]
    assert MessageReader(data).request()[1] == [200, 5, 6]


def test_damaged_stored_rounds():
    refused = 0
    for data in damaged(pack_round(list(bits.CARDS), STATES[5]._round), 2000):
        try:
            list(unpack_rounds(data, 2))
        except ValueError:
            refused += 1
    assert 100 < refused < 1900


def callables(state):
    """All that Python can call in the engine, on fresh objects."""
    view = state.view(state.seat)
    sampler = Sampler(view.rules, view._sight, view._history)
    objects = [state._round.copy(), sampler, SplitMix(0), AuthorsChance(Random(0))]
    objects += MessageReader(on_the_wire(view)), MessageWriter(3)
    objects += [type(thing).__new__(type(thing)) for thing in objects]
    found = {}
    for index, owner in enumerate(
        [*objects, *{sys.modules[f"conquian.{part}"]: 0 for part in PARTS}]
    ):
        for name in dir(owner):
            value = getattr(owner, name, None)
            home = getattr(value, "__module__", None) or type(owner).__module__
            if callable(value) and name[0] != "_" and home.startswith(("conquian", "_compiled")):
                found[index, name] = value
    return found, [*objects, view.rules, view._sight, view._history, view._codes]


@pytest.mark.skipif(not _extension.COMPILED, reason="plain Python cannot crash")
def test_any_arguments_to_any_function():
    rng, returned, too_large = Random(0), Counter(), set()
    small = [-1, 0, 1, 2, 3, 4, 40, 63, 64]
    masks = [-(2**63), bits.CARDS[39], 1 << 10, 1 << 13, 63 << 26]
    odd = [*ODD, b"", b"\xff" * 50, (), (0, 0), (None,), [None] * 40, list(bits.CARDS)]
    for state in STATES:
        functions, objects = callables(state)
        for (_, name), function in functions.items():
            numbers = small if name in TAKE_A_COUNT else small + masks
            for _ in range(150):
                pool = rng.choice([[None, True, *numbers], odd + numbers + objects])
                arguments = [rng.choice(pool) for _ in range(rng.randrange(6))]
                try:
                    value = function(*arguments)
                    list(value) if inspect.isgenerator(value) else repr(value)
                    returned[name] += 1
                except Exception as error:
                    if isinstance(error, MemoryError):
                        too_large.add(name)
    assert too_large == set()
    assert {"play", "sight", "splits", "move_at", "finish", "sample", "Encoder"} <= set(returned)
