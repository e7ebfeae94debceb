"""The scripts that train the champion."""

import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import conquian
from conquian import Rules, rl
from conquian_bots.champion.bot import NETWORKS

TRAINING = Path(__file__).parents[2] / "training"
CLASSIC = Rules.classic()


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(TRAINING)
    return import_module


@pytest.mark.parametrize("path", sorted(TRAINING.glob("*.py")), ids=lambda path: path.name)
def test_only_public_names_are_used(path):
    public = {"conquian": conquian.__all__, "conquian.rl": rl.__all__}
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("conquian"):
            assert {alias.name for alias in node.names} <= set(public[node.module])
        elif isinstance(node, ast.Attribute) and node.attr.startswith("_"):
            assert ast.unparse(node.value) == "self" or node.attr in ("_make", "_replace")


def test_the_gradients_are_the_slopes_of_the_loss(load, monkeypatch):
    learner, rng = load("learner"), np.random.default_rng(0)
    monkeypatch.setattr(learner, "CONTRAST", 0)
    network = learner.untrained((6, 5, 4), rng)
    network.layers = [layer.astype(np.float64) for layer in network.layers]
    cards, counts, _ = (part[:20] for part in rl.Batch.deal(CLASSIC, 9, seed=0).afterstates())
    targets = rng.random(20)
    pairs = [part.reshape(10, 2, *part.shape[1:]) for part in (cards, counts, targets)]

    def loss():
        scores = network.forward(cards, counts)[-1]
        return -np.mean(targets * np.log(scores) + (1 - targets) * np.log(1 - scores))

    for layer in network.layers:
        layer[-1] = 0.1  # off the kink that a row of zeros would sit on
    for layer, slope in zip(network.layers, learner.gradients(network, learner.Pairs(*pairs))):
        nudge, before = 1e-7 * rng.normal(size=layer.shape), loss()
        layer += nudge
        assert loss() - before == pytest.approx((slope * nudge).sum(), rel=1e-2)


def test_the_champions_targets_agree_with_its_estimates(load):
    network, batch = NETWORKS["classic"], rl.Batch.deal(CLASSIC, 100, seed=0)
    pairs = load("selfplay").play_rounds(batch, network, 0.5, 1, np.random.default_rng(0))
    best, rival = (network.forward(pairs.cards[:, n], pairs.counts[:, n])[-1] for n in (0, 1))
    assert np.corrcoef(best, pairs.targets[:, 0])[0, 1] > 0.4
    gap = (pairs.targets[:, 0] - pairs.targets[:, 1]).mean()
    assert gap == pytest.approx((best - rival).mean(), abs=0.025)
    assert gap > 0.02


def test_calibration_takes_out_a_planted_bias(load):
    network = rl.ValueNetwork([layer.copy() for layer in NETWORKS["classic"].layers])
    network.layers[-1][-1] += 1
    load("calibration").calibrate(network, [rl.Batch.deal(CLASSIC, 200, seed=0)])
    rows = rl.Batch.deal(CLASSIC, 20, seed=1).afterstates()
    assert np.abs(network.values(rows) - NETWORKS["classic"].values(rows)).mean() < 0.04


@pytest.mark.slow
def test_a_short_run_and_a_best_response_to_it_make_weights_that_load(tmp_path):
    command = [sys.executable, TRAINING / "train.py", "classic", "--pairs", "500"]
    for more in ([], ["--against", "classic.npz", "--out", "response.npz"]):
        subprocess.run([*command, *more], check=True, capture_output=True, cwd=tmp_path)
    first, response = (rl.ValueNetwork.load(path).layers for path in sorted(tmp_path.iterdir()))
    assert [layer.shape for layer in first] == [layer.shape for layer in response]
    assert 0 < np.abs(first[1] - response[1]).max() < 0.1
