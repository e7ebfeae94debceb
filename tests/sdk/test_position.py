import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conquian import Cards, ConquianError, Move, Phase, Rules, State, position
from conquian_arena.author.check.game import hoarding, pushy
from conquian_arena.author.position_call import position_call

HAND = "5h 6h Ac 2c 7c 4d Jd 3s Qs Ks"
SEVEN = "Ac 2c 7c 4d Jd 3s Qs"
RUMMY = Rules.rummy()
RULE_SETS = [
    Rules.classic(),
    RUMMY,
    Rules.rummy(players=3, pickup="second", turnovers=1),
    Rules.rummy(players=4, pickup="any", scoring="cards", turnovers=0),
]


def assert_samples_are_whole(view):
    rng = Random(0)
    state = view.sample(rng)
    assert state.view(view.seat) == view
    offer = [state.offer] if state.offer and view.rules.name == "classic" else []
    places = [*state.hands, *state.tables, state.stock, view.pile, offer]
    assert sorted(card for place in places for card in place) == list(Cards.ALL)
    assert len(state.playout(rng).points) == view.rules.players


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
def test_any_position_of_a_real_game_can_be_written_down(rules):
    rng, phases = Random(1), set()
    for game in range(24 if rules.name == "classic" else 6):
        pack = rng.sample(list(Cards.ALL), 40)
        later = {"round": 2, "scores": range(rules.players)} if rules.name == "rummy" else {}
        state = State.deal(rules, pack, leader=game % 2, **later)
        while True:
            real = state.view(state.seat)
            call = position_call(real)
            assert eval(call) == real
            assert eval(re.sub(', history=".*"', "", call)).moves == real.moves
            phases.add(real.phase)
            if not state.moves:
                break
            state = state.play((pushy if game % 3 else hoarding)(state.moves, rng))
    assert len(phases) == (6 if rules.name == "classic" else 3)


def test_a_hand_and_an_offer_are_enough():
    view = position(HAND, "7h")
    assert (view.phase, view.stock_size, view.hand_sizes) == (Phase.TURNED, 19, (10, 10))
    assert view.unseen == Cards.ALL - HAND - "7h"
    assert len(view.moves) == 9 and Move.parse("meld 5h 6h 7h discard Ac") in view.moves
    assert list(map(str, view.history)) == ["seat 0: turns 7h"]


def test_unnamed_dead_cards_leave_the_outs_alive():
    view = position(HAND, "7h", stock_size=0)
    assert len(view.pile) == 19
    assert view.outs - "7h" <= view.unseen


@pytest.mark.parametrize(
    ("hand", "arguments", "reason"),
    [
        (HAND, {"offer": "5h"}, "5h cannot be both in your hand and on offer"),
        (HAND, {"offer": "7h", "pile": "Ks"}, "Ks cannot be both in your hand and in the pile"),
        (SEVEN, {"offer": "7h"}, "hold 7 cards. In classic they hold 10"),
        (SEVEN, {"offer": "5h", "table": "7h Qh Kh"}, "is not a run: Jh is missing"),
        (HAND, {"offer": "7h", "tables": ["", "Qh Kh Ah"]}, "seat 1's table: Ah Qh Kh is not"),
        (HAND, {"offer": "7h", "tables": "Jh Qh Kh"}, "give a list of 2"),
        (HAND, {}, "Name the card on offer"),
        (HAND, {"offer": "9h"}, "'9h' is not a card"),
        (HAND, {"offer": "7h", "phase": "forced"}, "does not fit your table (empty)"),
        (HAND, {"offer": "7h", "phase": "declined"}, "does not fit seat 1's table"),
        (HAND, {"offer": "7h", "phase": "discarded"}, "nobody discards without melding"),
        (HAND, {"offer": "7h", "phase": "start"}, "classic has no phase 'start'"),
        (HAND, {"drawn": "7h"}, "Nobody draws in classic"),
        (HAND, {"offer": "7h", "stock": "Kd"}, "The stock is hidden"),
        (HAND, {"offer": "7h", "known": ["", "Kd"]}, "Nobody can know"),
        (HAND, {"offer": "7h", "pile": "Kd", "stock_size": 19}, "hold 19 cards between them"),
        (HAND, {"offer": "7h", "history": "turns 7h"}, "'turns 7h' is not a step"),
        (HAND, {"offer": "7h", "history": "2 turns 7h"}, "A seat in the history cannot be 2"),
        (HAND, {"offer": "7h", "history": ["0 turns 7h"]}, "Give events, or one text"),
        (HAND, {"offer": "7h", "seat": 2}, "seat cannot be 2"),
        (HAND, {"offer": "7h", "rules": "rummy"}, "Write Rules.classic() or Rules.rummy()"),
        (HAND, {"phase": "over", "stock_size": 3}, "The round is not over"),
        (HAND, {"rules": RUMMY, "offer": "7h", "pile": "7h Kd"}, "the pile's last card, Kd"),
        (HAND, {"rules": RUMMY, "offer": "7h", "stock_size": 0}, "starts with an empty stock"),
        (HAND, {"rules": RUMMY, "offer": "7h", "drawn": "Kd"}, "7h cannot be on offer"),
        (HAND, {"rules": RUMMY, "drawn": "5h"}, "they hold 11, with the card just drawn"),
        (HAND, {"rules": RUMMY, "offer": "7h", "scores": [100, 0]}, "A score cannot be 100"),
    ],
)
def test_an_impossible_position_is_explained(hand, arguments, reason):
    with pytest.raises(ConquianError, match=re.escape(reason)):
        position(hand, **arguments)


@settings(max_examples=300)
@given(st.integers(0, 2**32))
def test_whatever_is_accepted_can_be_sampled_and_played(seed):
    rng = Random(seed)
    rules = rng.choice(RULE_SETS)
    melds = ["", "", "Ac 2c 3c", "4d 5d 6d 7d", "Kc Kd Kh", "As 2s 3s 4s 5s 6s 7s"]
    melds += ["Ah 2h 3h 4h 5h 6h 7h Jc Jd Jh" + rng.choice(["", " Js"])]
    tables, seat = rng.sample(melds, rules.players), rng.randrange(rules.players)
    rest = rng.sample(list(Cards.ALL - " ".join(tables)), 40 - len(" ".join(tables).split()))

    def some(number):
        return [rest.pop() for _ in range(min(number, len(rest)))]

    hand = some(rules.hand_size - len(tables[seat].split()))
    card = {rng.choice(["offer", "offer", "drawn"]): next(iter(some(1)), None)}
    optional = {
        "phase": rng.choice(list(Phase)),
        "pile": some(rng.randrange(4)),
        "stock": some(rng.randrange(3)),
        "known": [some(other != seat) for other in range(rules.players)],
        "stock_size": rng.randrange(20),
        "turnovers_left": rng.randrange(3),
    }
    chosen = {name: value for name, value in optional.items() if rng.random() < 0.25}
    chosen |= rng.choice([card, card, card, {"phase": "over"}])
    try:
        view = position(hand, rules=rules, tables=tables, seat=seat, **chosen)
    except ConquianError:
        return
    assert bool(view.moves) == (view.outcome is None)
    assert_samples_are_whole(view)
