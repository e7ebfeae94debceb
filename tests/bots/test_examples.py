"""The example bots. Their figures are measured by benchmarks/ladder.py; these are the big gaps."""

import ast
import sys
from pathlib import Path

import pytest

import conquian
import conquian_bots
from classic_positions import may_break_a_pair, may_hand_over_the_game, may_win
from command import as_json
from conquian import Move, Rules, play, rl
from conquian_bots import rollout
from conquian_bots.champion import Champion
from conquian_bots.counter import Counter
from conquian_bots.greedy import Greedy
from conquian_bots.random import Random
from conquian_bots.rollout import Rollout

FOLDER = Path(conquian_bots.__file__).parent
CLASSIC = Rules.classic()
EVERY_GAME = [
    CLASSIC,
    Rules.rummy(max_rounds=2),
    Rules.rummy(max_rounds=1, players=3, pickup="any", scoring="cards"),
    Rules.rummy(max_rounds=1, players=4, pickup="second", scoring="single", turnovers=5),
]


def share(bot, opponent, rules, deals):
    points = 0
    for deal in range(deals):
        for seat, bots in enumerate([(bot, opponent), (opponent, bot)]):
            winner = play(*bots, rules=rules, seed=deal).winner
            points += 0.5 if winner is None else winner == seat
    return points / (2 * deals)


@pytest.mark.parametrize("rules", EVERY_GAME, ids=str)
@pytest.mark.parametrize("bot", [Random, Greedy, Counter, Rollout, Champion])
def test_each_plays_every_game_legally_and_repeats_from_its_seed(bot, rules, monkeypatch):
    monkeypatch.setattr(rollout, "PLAYOUTS", 32)
    bots = [bot, *[Random] * (rules.players - 1)]
    assert play(*bots, rules=rules, seed=1) == play(*bots, rules=rules, seed=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bot", "opponent", "rules", "deals", "least"),
    [
        (Greedy, Random, CLASSIC, 60, 0.56),
        (Counter, Greedy, CLASSIC, 80, 0.56),
        (Champion, Counter, CLASSIC, 120, 0.54),
        (Greedy, Random, Rules.rummy(), 8, 0.75),
        (Counter, Greedy, Rules.rummy(), 8, 0.75),
        (Champion, Counter, Rules.rummy(), 8, 0.6),
    ],
)
def test_the_ladder_rises(bot, opponent, rules, deals, least):
    assert share(bot, opponent, rules, deals) > least


@pytest.mark.parametrize("bot", [Greedy, Counter, Rollout, Champion])
def test_none_misses_a_win(bot):
    assert len(bot().choose(may_win()).meld) == 11


@pytest.mark.parametrize("bot", [Counter, Champion])
def test_forcing_breaks_a_likely_pair(bot):
    assert bot().choose(may_break_a_pair()) == Move.FORCE


@pytest.mark.parametrize("bot", [Counter, Rollout, Champion])
def test_none_forces_a_win_on_the_opponent(bot):
    assert bot().choose(may_hand_over_the_game()) == Move.PASS


@pytest.mark.parametrize("path", sorted(FOLDER.rglob("*.py")), ids=lambda path: path.name)
def test_each_stands_alone_on_the_public_names(path):
    allowed = {"conquian": set(conquian.__all__)}
    if path.parent.name == "champion":
        allowed |= {"conquian.rl": set(rl.__all__), "bot": {"Champion"}}
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            assert {alias.name for alias in node.names} <= sys.stdlib_module_names
        elif isinstance(node, ast.ImportFrom) and node.module not in sys.stdlib_module_names:
            assert {alias.name for alias in node.names} <= allowed[node.module]
        elif isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")
            assert node.attr != "time_left"


def test_the_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in FOLDER.glob("champion/*.npz")) < 200_000


def test_the_champion_runs_from_its_snapshot_in_the_sandbox(tmp_path):
    table = as_json("tournament", "champion", "random", "--deals", 8, "--seed", 1, cwd=tmp_path)
    best = table["bots"][0]
    assert (best["name"], best["games"], best["forfeits"]) == ("champion", 16, 0)
