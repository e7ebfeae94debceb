"""The SDK as an author meets it."""

import copy
import inspect
import random
import subprocess
import sys

import numpy as np
import pytest

import conquian
from conquian import Bot, Card, Cards, ConquianError, IllegalMove, Move, Phase, Rules, State, play
from conquian_bots.greedy import Greedy
from conquian_bots.random import Random

CLASSIC = Rules.classic()


def deal(first, second, stock, *moves, rules=CLASSIC):
    hands = [card for pair in zip(first.split(), second.split(), strict=True) for card in pair]
    top = [Card(card) for card in hands + stock.split()]
    state = State.deal(rules, [*top, *(Cards.ALL - top)])
    for move in moves:
        state = state.play(Move.parse(move))
    return state


def test_importing_the_sdk_loads_neither_grpc_nor_the_arena():
    script = "import sys, conquian; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "conquian.view" in loaded
    assert not {"grpc", "google", "numpy", "conquian_arena"} & set(loaded)


def test_every_public_name_has_a_docstring():
    assert len(conquian.__all__) <= 20
    for value in (getattr(conquian, name) for name in conquian.__all__):
        assert value.__doc__
        for name, member in vars(value).items():
            if not name.startswith("_") and (
                inspect.isfunction(member) or isinstance(member, property)
            ):
                assert member.__doc__, f"{value}.{name}"


@pytest.mark.parametrize("text", ["5h 7h Jc", "jc7H5h", " 7♥, 5♥️\tJ♣\n", "J c 7 h 5 h"])
def test_cards_are_read_in_any_order_case_and_spacing(text):
    assert str(Cards.parse(text)) == "Jc 5h 7h"
    assert str(Move.parse(f" MELD {text} Discard k♦")) == "meld Jc 5h 7h discard Kd"


@pytest.mark.parametrize(
    ("read", "text", "why"),
    [
        (Card.parse, "10h", "no 8, 9 or 10"),
        (Card.parse, "7h 7c", "one card"),
        (Cards.parse, "7h 7H", "7h is listed twice"),
        (Move.parse, "fold", "not a move"),
        (Move.parse, "meld discard Kd", "list the cards"),
        (Move.parse, "discard", "one card"),
        (Move.parse, "meld 3d meld 4d", "not a move"),
    ],
)
def test_bad_notation_says_why(read, text, why):
    with pytest.raises(ConquianError, match=why):
        read(text)


def test_cards_are_an_immutable_set():
    run, card = Cards("5h 6h 7h"), Card("7h")
    assert (len(run), card in run, "7h" in run, Card("7c") in run) == (3, True, True, False)
    assert run - card == Cards("5h 6h") == {Card("5h"), Card("6h"), Card("Ks")} & run
    assert run | "Jh" > run >= Cards([card])
    assert run ^ Cards("7h Jh") == Cards("5h 6h Jh")
    assert eval(repr(run)) == run
    assert copy.deepcopy(card) is card
    assert (card.rank, card.suit, card.index) == ("7", "h", 26)
    with pytest.raises(AttributeError):
        card.rank = "A"


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"players": 5}, "2, 3 or 4"),
        ({"scoring": "gin"}, "deadwood, cards or single"),
        ({"pikup": "any"}, "players, scoring, pickup, turnovers, target, max_rounds"),
        ({"target": 0}, "whole number from 1"),
        ({"turnovers": True}, "0, 1, 2, 3, 4 or 5"),
    ],
)
def test_a_wrong_option_lists_the_valid_ones(options, why):
    with pytest.raises(ConquianError, match=why):
        Rules.rummy(**options)


def test_the_target_follows_the_scoring():
    assert [Rules.rummy(scoring=s).target for s in ("deadwood", "Cards", "single")] == [100, 10, 3]


MINE, THEIRS = "Qh Kh Ah 2c 3c 4c 2d 2s 6s Js", "Ac 5c 6c 7c Ad 3d 4d 5d 6d 7d"


@pytest.mark.parametrize(
    ("turned", "move", "why"),
    [
        ("7h", "meld 7h Qh Kh discard 2c", "7h Qh Kh is not a run: Jh is missing."),
        ("2h", "meld Ah 2h Kh discard 2c", "the ace is low"),
        ("2h", "meld 2h 2d 2c 3c 4c discard 6s", "no card can serve in two"),
        ("7h", "meld 7h discard 2c", "7h would lie in no meld"),
        ("Jh", "meld Jh Qh Kh", "you must discard"),
        ("Jh", "meld Jh Qh Kh discard Kh", "both melded and discarded"),
        ("Jh", "meld Jh Qh Kh discard Ac", "cannot discard Ac: it is not in your hand"),
        ("Jh", "meld 7h Jh Qh discard 2c", "cannot meld 7h"),
        ("Jh", "meld 2c 3c 4c discard 6s", "without taking the card on offer: meld Jh or pass"),
        ("Jh", "force", "You turned Jh"),
        ("Jh", "draw", "Nobody draws in classic"),
    ],
)
def test_a_refusal_names_the_rule_in_cards(turned, move, why):
    with pytest.raises(IllegalMove, match=why):
        deal(MINE, THEIRS, turned, move)


def test_forcing():
    state = deal(MINE, THEIRS, "2h 3h", "meld 2c 2d 2h discard 6s", "pass", "pass", "pass")
    assert state.view(0).pile == (Card("6s"), Card("3h"))
    state = deal(MINE, THEIRS, "Jh 7h", "meld Jh Qh Kh discard 6s", "pass", "pass", "pass")
    assert (state.seat, state.phase, state.moves) == (1, Phase.DECLINED, (Move.PASS, Move.FORCE))
    forced = state.play(Move.FORCE)
    assert all("7h" in move.meld for move in forced.moves)
    with pytest.raises(IllegalMove, match="7h was forced on you"):
        forced.play(Move.PASS)


def test_the_pair_pickup_cannot_just_extend_a_meld():
    moves = "meld Jh Qh Kh discard 6s", "draw", "discard 7h", "meld 7h discard Js"
    with pytest.raises(IllegalMove, match="two cards from your hand"):
        deal(MINE, THEIRS, "Jh 7h", *moves, rules=Rules.rummy())
    state = deal(MINE, THEIRS, "Jh 7h", *moves, rules=Rules.rummy(pickup="any"))
    assert state.tables[0] == Cards("7h Jh Qh Kh")


def test_after_gives_the_hand_and_table():
    view = deal(MINE, THEIRS, "Jh").view(0)
    after = view.after(Move("Jh Qh Kh", "6s"))
    assert after == (Cards("Ah 2c 3c 4c 2d 2s Js"), Cards("Jh Qh Kh"))


def test_a_pack_must_be_whole():
    with pytest.raises(ConquianError, match="39 and lacks Ks"):
        State.deal(CLASSIC, list(Cards.ALL)[:39])


def test_play_repeats_from_its_seed_and_leaves_the_callers_generators_alone():
    class Beginner(Bot):
        def choose(self, view):
            return view.moves[(random.randrange(9) + np.random.randint(9)) % len(view.moves)]

    before = random.getstate(), np.random.get_state()[1].tolist()
    games = [play(Beginner, Random, seed=seed) for seed in (1, 1, 2)]
    assert games[0] == games[1] != games[2]
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_a_bot_keeps_its_instance_and_hears_how_each_round_ended():
    heard = []

    class Listener(Greedy):
        def __init__(self):
            self.first = self.rng.random()
            self.points = []

        def round_over(self, view):
            assert [len(hand) for hand in view.known] == list(view.hand_sizes)
            self.points.append(view.outcome.points)

        def game_over(self, result):
            heard.append((self.points, result))

    game = play(Listener, Random, Random, rules=Rules.rummy(players=3), seed=5)
    [(points, result)] = heard
    assert len(points) == len(game.rounds) > 1
    assert result.totals == game.totals == tuple(map(sum, zip(*points)))
    assert result.totals[result.winner] >= 100


def test_play_raises_what_the_arena_would_forfeit():
    class Silent(Bot):
        def choose(self, view):
            pass

    with pytest.raises(IllegalMove, match="Is a `return` missing"):
        play(Silent, Silent, seed=1)
    with pytest.raises(ConquianError, match="needs 3 bots"):
        play(Greedy, Greedy, rules=Rules.rummy(players=3))
