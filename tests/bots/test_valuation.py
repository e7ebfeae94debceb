"""The features and the network behind the champion and the coach, and the script that trains it."""

import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest

from conquian import Card, Cards, Move, Rules, State
from conquian.cards import cards_of
from conquian.engine import bits
from conquian.valuation import goals
from conquian.valuation.features import Choice, describe
from conquian.valuation.network import Network
from conquian_bots.champion.bot import NETWORK

TRAINING = Path(__file__).parents[2] / "training"
RULES = Rules.classic()
PACK = list(Cards.ALL)


def choices(seed):
    """The pack, the moves so far and the state, at each real choice of a random game."""
    rng = Random(seed)
    pack, moves = rng.sample(PACK, 40), []
    state = State.deal(RULES, pack)
    while state.moves:
        if len(state.moves) > 1:
            yield pack, tuple(moves), state
        moves.append(rng.choice(state.moves))
        state = state.play(moves[-1])


def choice_of(state):
    return Choice.of(state._round, state._legal())


def test_the_goals_are_the_tables_of_eleven():
    listed = set(goals.every_goal().tolist())
    rng = Random(1)
    assert all(bits.group(goal, False) for goal in rng.sample(sorted(listed), 300))
    found = 0
    for _ in range(60):
        pool = sum(rng.sample(bits.CARDS, 20))
        elevens = {table for table in bits.lays(0, pool, False) if table.bit_count() == 11}
        assert elevens <= listed
        found += len(elevens)
    assert found > 100


def test_goals_are_counted_as_a_slow_count_has_them():
    every, counted = goals.every_goal(), 0
    states = [state for seed in range(3) for _, _, state in choices(seed)]
    # All in one batch, so that a slip between one choice's goals and the next would show.
    planes = iter(describe([choice_of(state) for state in states]).planes.tolist())
    for state in states:
        view = state.view(state.seat)
        for move in view.moves:
            hand, table = (cards._mask for cards in view.after(move))
            missing = every[every & table == table] & ~(hand | table)
            missing = missing[missing & ~view.unseen._mask == 0].tolist()
            needed = [0] * 4
            for cards in missing:
                if 1 <= cards.bit_count() <= 4:
                    needed[cards.bit_count() - 1] |= cards
                    counted += 1
            assert next(planes)[13:17] == needed, (view, move, list(map(cards_of, needed)))
    assert counted > 1000


def test_estimates_ignore_suit_names_and_the_direction_of_the_ranks():
    def twin(card):
        return PACK[(2, 0, 3, 1)[card.index // 10] * 10 + 9 - card.index % 10]

    def twin_move(move):
        if not move.meld:
            return move
        return Move(map(twin, move.meld), move.discard and twin(move.discard))

    assert twin(Card("Ac")) == Card("Kh")
    for pack, moves, state in choices(5):
        other = State.deal(RULES, map(twin, pack))
        for move in moves:
            other = other.play(twin_move(move))
        ours = zip(state.moves, NETWORK.estimates(state.view(state.seat)), strict=True)
        theirs = dict(zip(other.moves, NETWORK.estimates(other.view(other.seat)), strict=True))
        assert {twin_move(move): score for move, score in ours} == pytest.approx(theirs, abs=1e-4)


def test_the_gradients_are_the_slopes_of_the_loss(monkeypatch):
    monkeypatch.syspath_prepend(TRAINING)
    from learner import gradients, untrained

    rng = np.random.default_rng(0)
    network = Network([layer.astype(np.float64) for layer in untrained((6, 5, 4), rng).layers])
    planes, numbers, _ = describe([choice_of(state) for _, _, state in choices(2)])
    targets = rng.random(len(planes))

    def loss():
        scores = network.forward(planes, numbers, False)[-1]
        return -np.mean(targets * np.log(scores) + (1 - targets) * np.log(1 - scores))

    for layer in network.layers:
        layer[-1] = 0.1  # off the kink that a row of zeros would sit on
    slopes = gradients(network, planes, numbers, targets, False)
    for layer, slope in zip(network.layers, slopes, strict=True):
        nudge, before = 1e-7 * rng.normal(size=layer.shape), loss()
        layer += nudge
        assert loss() - before == pytest.approx((slope * nudge).sum(), rel=1e-2)


def test_a_short_training_run_makes_weights_that_load(tmp_path):
    out = tmp_path / "weights.npz"
    command = [sys.executable, TRAINING / "train.py", "--games", "300", "--out", out]
    subprocess.run(command, check=True, capture_output=True)
    shapes = [layer.shape for layer in Network.load(out).layers]
    assert shapes == [layer.shape for layer in NETWORK.layers]
