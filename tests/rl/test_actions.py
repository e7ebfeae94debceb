"""Spelling moves, and what a policy is shown along the way."""

from random import Random

import numpy as np
import pytest

from conquian import Cards, ConquianError, IllegalMove, Move, position, rl
from conquian.rl.actions import Spelling
from positions import RULE_SETS, states


def spellings(view, start=()):
    """Every path that the mask allows, with the move that it ends in."""
    allowed = np.flatnonzero(Spelling(view, start).mask()).tolist()
    assert allowed, "a dead end"
    for action in allowed:
        if move := Spelling(view, start).add(action):
            yield move, [*start, action]
        else:
            yield from spellings(view, (*start, action))


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
def test_each_legal_move_has_one_spelling_and_no_path_is_a_dead_end(rules):
    most = 0
    for seed in range(6):
        for state in states(rules, seed, dense=seed > 1):
            if view := state.moves and state.view(state.seat):
                found = list(spellings(view))
                assert sorted(str(move) for move, _ in found) == sorted(map(str, view.moves))
                assert all(rl.spell(view, move) == actions for move, actions in found[::5])
                most = max(most, len(found))
    assert most >= 20


VIEW = position("5h 6h Jh Ac Ad As 2c 4d Qs Kd", "7h")
MOVE = Move.parse("meld Ac Ad As 5h 6h 7h discard Kd")


def test_a_spelling_reads_as_the_move():
    assert [rl.ACTIONS[action] for action in rl.spell(VIEW, MOVE)] == [
        *("take", "meld Ac", "meld Ad", "meld 5h", "meld 6h", "meld As", "discard Kd")
    ]
    assert [rl.ACTIONS[action] for action in rl.spell(VIEW, Move.PASS)] == ["pass"]


def test_a_policy_is_shown_the_actions_so_far_and_makes_the_move():
    actions, shown = rl.spell(VIEW, MOVE), []

    def policy(observation, mask):
        expected = rl.observe(VIEW, actions[: len(shown)])
        assert (observation == expected["observation"]).all()
        assert (mask == expected["action_mask"]).all()
        shown.append(observation[:120].reshape(3, 40))
        return np.array(actions[len(shown) - 1])  # as Stable-Baselines3 returns it

    assert rl.choose(VIEW, policy) == MOVE
    hand, table, melded = map(Cards.from_array, shown[-1])
    assert (hand, table, melded) == (VIEW.hand - MOVE.meld, MOVE.meld, MOVE.meld)


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
def test_observations_lie_between_0_and_1_and_hide_the_hidden_cards(rules):
    rng = Random(0)
    for state in states(rules, 1):
        seat = rng.randrange(rules.players)
        view = state.view(seat)
        shown = rl.observe(view)
        assert 0 <= shown["observation"].min() < shown["observation"].max() <= 1
        assert shown["action_mask"].any() == bool(view.moves)
        again = rl.observe(view.sample(rng).view(seat))
        assert (shown["observation"] == again["observation"]).all()


@pytest.mark.parametrize(
    ("call", "error", "says"),
    [
        (lambda: rl.choose(VIEW, lambda *_: 83), IllegalMove, r"draw \(83\).*take \(80\), pass"),
        (lambda: rl.choose(VIEW, lambda *_: 84), ConquianError, "from 0 to 83, not 84"),
        (lambda: rl.choose(VIEW, lambda *_: None), ConquianError, "not None"),
        (lambda: rl.observe(VIEW, [81]), ConquianError, 'spell all of "pass"'),
        (lambda: rl.observe("view"), ConquianError, "needs a View, not a str"),
        (lambda: rl.spell(VIEW, Move.DRAW), IllegalMove, "draw"),
    ],
)
def test_bad_input(call, error, says):
    with pytest.raises(error, match=says):
        call()
