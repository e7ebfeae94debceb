"""What a search bot calls: `playouts`, `playout`, and `sample` with guesses."""

import signal
from random import Random
from statistics import mean

import numpy as np
import pytest

from conquian import ConquianError, IllegalMove, Move, Rules, position
from conquian._engine.counting import counters_move
from conquian._native.values import move_of
from conquian_bots.counter import Counter, worth
from positions import RULE_SETS, states

every_rule_set = pytest.mark.parametrize("rules", RULE_SETS, ids=str)
HAND = "5h 6h Ac 2c 4d Jd Qs Ks 3s 7c"
VIEW = position(HAND, "7h", tables=["", "4c 5c 6c"], pile="Kd")


def choices(rules, seed):
    return [state for state in states(rules, seed) if len(state.moves) > 1]


@every_rule_set
def test_playouts_agree_with_a_loop_of_sample_play_and_playout(rules):
    rng, state = Random(0), choices(rules, 2)[0]
    view, move = state.view(state.seat), state.moves[-1]
    winners = [view.sample(rng).play(move).playout(rng).winner for _ in range(2000)]
    scores = [1 / rules.players if seat is None else seat == view.seat for seat in winners]
    assert view.playouts(move, 2000, rng) == pytest.approx(mean(scores), abs=0.05)


@every_rule_set
def test_the_counting_policy_chooses_as_the_example_bot_does(rules):
    for seed in range(40 if rules.name == "classic" else 2):
        for state in choices(rules, seed):
            view = state.view(state.seat)
            ours, bots = move_of(counters_move(state._round)), Counter().choose(view)
            if rules.name == "classic":
                assert ours == bots
            else:  # the bot adds fifths of a point as floats, which breaks some ties
                assert worth(view, ours) == pytest.approx(worth(view, bots))


def test_counting_playouts_agree_with_a_loop_of_that_bot():
    def policy(state):
        return Counter().choose(state.view(state.seat))

    rng, move = Random(1), VIEW.moves[1]
    winners = [VIEW.sample(rng).play(move).playout(rng, policy).winner for _ in range(300)]
    expected = mean(0.5 if seat is None else seat == 0 for seat in winners)
    assert VIEW.playouts(move, 1000, rng, "counter") == pytest.approx(expected, abs=0.06)
    assert VIEW.playouts(move, 1000, rng, "random") != pytest.approx(expected, abs=0.06)


@every_rule_set
def test_a_state_is_played_out_by_the_policy_that_is_named(rules):
    for state in choices(rules, 4)[::3]:
        counted = state.playout(None, lambda state: move_of(counters_move(state._round)))
        assert state.playout(Random(0), policy="counter") == counted
        assert state.playout(Random(0), "random") == state.playout(Random(0))


@pytest.mark.parametrize("policy", ["greedy", "", 0, ["counter"]])
def test_a_state_refuses_a_policy_of_another_name(policy):
    with pytest.raises(ConquianError, match="'random' or 'counter'"):
        VIEW.sample(Random(0)).playout(Random(0), policy)


def test_a_policy_in_place_of_the_generator_is_explained():
    with pytest.raises(ConquianError, match="rng cannot be 'counter'"):
        VIEW.sample(Random(0)).playout("counter")


@every_rule_set
def test_a_sample_draws_the_numbers_that_pythons_own_shuffle_does(rules):
    class Subclass(Random):
        """Its `shuffle` is called, since it could have been overridden."""

    ours, pythons = Random(6), Subclass(6)
    for state in states(rules, 5):
        view = state.view(0)
        assert view.sample(ours) == view.sample(pythons)
    assert ours.getstate() == pythons.getstate()


def test_a_sample_does_not_depend_on_those_before_it():
    def fresh():
        return position(HAND, "4s", phase="passed")

    view = fresh()
    for options in [{}, {"heed_passes": True}, {"hands": {1: "Ad"}}, {}] * 2:
        for seed in range(10):
            assert view.sample(Random(seed), **options) == fresh().sample(Random(seed), **options)
            view.playouts(Move.PASS, 1, Random(seed), **options)


@every_rule_set
def test_a_states_hash_is_that_of_what_it_is_compared_by(rules):
    for state in states(rules, 6):
        assert hash(state) == hash(state._value())


def test_equal_generators_give_every_move_the_same_deals():
    rngs = [Random(5), Random(5)]
    assert len({VIEW.playouts(Move.PASS, 300, rng) for rng in rngs}) == 1
    assert rngs[0].random() == rngs[1].random()

    # Two near moves differ far less on the same deals than on different ones.
    one, other = Move.parse("meld 5h 6h 7h discard 4d"), Move.parse("meld 5h 6h 7h discard 3s")

    def spread(shift):
        return np.std(
            [
                VIEW.playouts(one, 5, Random(seed), "counter")
                - VIEW.playouts(other, 5, Random(seed + shift), "counter")
                for seed in range(100)
            ]
        )

    assert spread(0) < 0.7 * spread(1000)


def test_a_winning_move_scores_one_and_numpy_arguments_work():
    view = position("5h 6h", "7h", table="Ac 2c 3c 4c Jd Jh Js Jc")
    winning = Move("5h 6h 7h")
    assert view.playouts(winning, np.int64(300), np.random.default_rng(0)) == 1.0


def test_a_long_call_heeds_signals():
    def interrupt(*_):
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
    try:
        with pytest.raises(KeyboardInterrupt):
            VIEW.playouts(Move.PASS, 10**15, Random(0))
    finally:
        signal.signal(signal.SIGVTALRM, before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 0}, "n cannot be 0"),
        ({"n": 1e3}, "n cannot be 1000.0"),
        ({"rng": 1}, "rng cannot be 1"),
        ({"policy": "greedy"}, "'random' or 'counter'"),
        ({"policy": max}, "For a policy of your own"),
        ({"hands": ["Ad"]}, "from seats to cards"),
        ({"hands": {2: "Ad"}}, "There is no seat 2"),
        ({"hands": {"1": "Ad"}}, "There is no seat '1'"),
        ({"hands": {1: "5h 6h Ad"}}, "Seat 1 cannot hold 5h 6h: they are in your hand."),
        ({"hands": {1: "7h"}}, "it is on offer"),
        ({"hands": {1: "4c"}}, "it is on seat 1's table"),
        ({"hands": {1: "Kd"}}, "it is in the pile"),
        ({"hands": {0: "Ad"}}, "the size of that hand is 10"),
        ({"hands": {1: "Ad 2d 3d 5d 6d 7d Qd As"}}, "the size of that hand is 7"),
    ],
)
def test_bad_arguments_are_explained(arguments, message):
    with pytest.raises(ConquianError, match=message):
        VIEW.playouts(**{"move": Move.PASS, "n": 1, "rng": Random(0)} | arguments)


def test_an_illegal_move_is_not_played_out():
    with pytest.raises(IllegalMove, match="Nobody draws"):
        VIEW.playouts(Move.DRAW, 1, Random(0))


@every_rule_set
def test_a_sample_holds_what_was_guessed_and_agrees_with_its_view(rules):
    rng = Random(2)
    for state in states(rules, 3):
        view = state.view(rng.randrange(rules.players))
        guess = {s: rng.sample(list(h), rng.randint(0, len(h))) for s, h in enumerate(state.hands)}
        sample = view.sample(rng, hands=guess)
        assert sample.view(view.seat) == view
        assert all(sample.hands[seat] >= cards for seat, cards in guess.items())
        drawn = sample.view(sample.seat).drawn
        assert drawn in sample.hands[sample.seat] if state.phase == "drawn" else drawn is None


def test_one_card_cannot_be_guessed_for_two_seats():
    view = position("5h 6h Ac 2c 4d Jd Qs Ks 3s", "7h", rules=Rules.rummy(players=3))
    with pytest.raises(ConquianError, match="Seat 2 cannot hold Ad: it is also guessed for seat 1"):
        view.sample(Random(0), {1: "Ad", 2: "Ad"})


def test_playouts_use_the_guess():
    view = position(HAND, "7h", tables=["", "3c 4c 5c 6c Ah 2h 3h 4h"])
    assert view.playouts(Move.PASS, 50, Random(0), "counter", hands={1: "7d 7s"}) == 0
    assert view.playouts(Move.PASS, 50, Random(0), "counter") > 0.1


def test_heeding_passes_leaves_the_opponent_no_pair_for_a_passed_card():
    view, rng = position(HAND, "4s", phase="passed"), Random(3)

    def pairs(**options):
        samples = [view.sample(rng, **options) for _ in range(200)]
        return sum("4s" in view.rules.outs(sample.hands[1]) for sample in samples)

    assert pairs(heed_passes=True) == 0
    assert pairs() > 20
    scores = {view.playouts(Move.PASS, 200, Random(0), heed_passes=heed) for heed in (True, False)}
    assert len(scores) == 2
