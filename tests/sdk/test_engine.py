"""The engine against slow searches, compiled against plain, and the choice between the two."""

import ast
import os
import py_compile
import random
import shutil
import subprocess
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

import conquian as sdk
import positions
from command import conquian, write_bot
from conquian import Cards, Rules, _extension
from conquian._engine import melds
from conquian._extension.compiled import SOURCES
from conquian.cards import mask_of
from conquian_arena.league.folder import LeagueFolder
from positions import is_meld, shuffled, splits

both_aces = pytest.mark.parametrize("rules", [Rules.classic(), Rules.rummy()], ids=str)


@pytest.fixture
def compiled():
    if not _extension.COMPILED:
        pytest.skip("The engine was built with no C compiler or Python.h, or with CONQUIAN_PURE")
    return melds


@both_aces
def test_meldable_cards_and_completers_are_those_of_a_slow_search(rules):
    rng, high = random.Random(2), rules.name == "rummy"
    threes = [set(three) for three in combinations(Cards.ALL, 3) if is_meld(set(three), rules)]
    for _ in range(300):
        hand = set(shuffled(rng, dense=rng.random() < 0.5)[: rng.randrange(16)])
        held = {card for meld in threes if meld <= hand for card in meld}
        wanted = {card for meld in threes if len(meld - hand) == 1 for card in meld - hand}
        assert melds.meldable(mask_of(hand), high) == mask_of(held)
        assert melds.completers(mask_of(hand), high) == mask_of(wanted)


@both_aces
def test_the_cards_that_split_are_those_of_a_slow_search(rules):
    rng, found = random.Random(3), 0
    # A whole suit has the longest runs, and these have an ace that is wanted at both ends.
    pools = [Cards(text) for text in ("Ac2c3c4c5c6c7cJcQcKc", "Ac2c3cQcKc 2d2h 3d3h QdQh KdKh")]
    for pool in pools + [shuffled(rng, dense=True)[:10] for _ in range(8)]:
        for size in range(12):
            for cards in combinations(pool, size):
                expected = splits(frozenset(cards), rules)
                assert melds.splits(mask_of(cards), rules.name == "rummy") == expected, cards
                assert (rules.melds(cards) is not None) == expected
                found += expected
    splits.cache_clear()
    assert found > 200


def test_no_two_parts_define_the_same_name():
    """They are compiled as one module, in which the later would silently win."""
    names = Counter()
    for source in SOURCES:
        for node in ast.parse(Path(source).read_text()).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                names[node.name] += 1
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                stored = [n for n in ast.walk(node) if isinstance(n, ast.Name)]
                names.update(n.id for n in stored if isinstance(n.ctx, ast.Store))
    assert len(names) > 50
    assert [name for name, count in names.items() if count > 1] == []


TRANSCRIPT = """
import random
from conquian import rl
from conquian._extension import COMPILED
from positions import RULE_SETS, states
from views_on_the_wire import on_the_wire, read_view

print(COMPILED)
rng = random.Random(0)
for rules in RULE_SETS:
    for state in [*states(rules, 1), *states(rules, 2, dense=True)]:
        view = read_view(rules, on_the_wire(state.view(state.seat)))
        print(on_the_wire(view).hex(), view.outs, view.sample(rng, heed_passes=True))
        if view.moves and rng.random() < 0.2:
            print([view.playouts(view.moves[-1], 3, rng, way) for way in ("random", "counter")])
            print([part.tobytes().hex() for part in rl.afterstates(view)])
"""


@pytest.mark.slow
def test_plain_and_compiled_give_the_same_moves_bytes_samples_and_playouts(compiled, tmp_path):
    copy, _ = copy_of_the_sdk(tmp_path)
    (copy / "_extension" / Path(compiled.__file__).name).unlink()
    lines = {}
    for root in (tmp_path, Path(sdk.__file__).parents[1]):
        env = os.environ | {"PYTHONPATH": f"{root}:{Path(positions.__file__).parent}"}
        printed = subprocess.check_output([sys.executable, "-c", TRANSCRIPT], env=env, text=True)
        is_compiled, *lines[is_compiled] = printed.splitlines()
    assert len(lines["True"]) > 300
    assert lines["True"] == lines["False"]


def copy_of_the_sdk(folder):
    shutil.copytree(Path(sdk.__file__).parent, folder / "conquian")
    return folder / "conquian", {"PYTHONPATH": str(folder)}


def test_a_compiled_copy_that_will_not_load_is_passed_over_and_doctor_says_so(compiled, tmp_path):
    copy, env = copy_of_the_sdk(tmp_path)
    (copy / "_extension" / Path(compiled.__file__).name).write_bytes(b"built for another machine")
    # Trying the back ends is most of doctor's time, and tests/sandbox covers it.
    script = """
import runpy
from conquian_arena.sandbox import checkup
checkup.BACK_ENDS = ()
runpy.run_module("conquian_arena", run_name="__main__")
"""
    argv = [sys.executable, "-P", "-c", script, "doctor"]
    done = subprocess.run(argv, env=os.environ | env, capture_output=True, text=True)
    assert "The engine is plain Python" in done.stdout, done.stderr


@pytest.mark.slow
def test_a_stale_compiled_copy_is_passed_over_and_the_games_are_the_same(compiled, tmp_path):
    copy, plain = copy_of_the_sdk(tmp_path / "sdk")
    with (copy / "_engine" / "melds.py").open("a") as source:
        source.write("# edited since the build\n")
    py_compile.compile(
        copy / "_engine" / "melds.py"
    )  # or the sandbox would compile the whole SDK again
    top = "from conquian._extension import COMPILED"
    bot = write_bot(tmp_path / "teller.py", "print(COMPILED)", top=top)
    games = {}
    for name, env in (("True", {}), ("False", plain)):
        match = "match", bot, "random", "--deals", 30, "--seed", 1, "--out", name
        conquian(*match, cwd=tmp_path, env=env)
        with LeagueFolder(tmp_path / name) as league:
            games[name] = list(league.store.games.select())
            logs = [game.details.logs for game in league.store.games.select(details=True)]
        assert name in str(logs)
    assert len(games["True"]) == 60
    assert games["True"] == games["False"]
