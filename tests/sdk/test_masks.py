"""The functions on masks, as plain Python and compiled, and the choice between the two."""

import os
import random
import shutil
from itertools import combinations
from pathlib import Path

import pytest

import conquian as sdk
from command import conquian, exported, write_bot
from conquian import Cards, Rules
from conquian.engine import bits, masks
from positions import is_meld, shuffled, splits

MASK = dict(zip(Cards.ALL, bits.CARDS))
both_aces = pytest.mark.parametrize("rules", [Rules.classic(), Rules.rummy()], ids=str)


@pytest.fixture
def compiled():
    if not bits.COMPILED:
        lacking = "The engine was built with no C compiler or Python.h, or with CONQUIAN_PURE"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(lacking)
    return bits.masks


@pytest.fixture(params=["plain", "compiled"])
def build(request):
    return masks if request.param == "plain" else request.getfixturevalue("compiled")


def mask(cards):
    return sum(MASK[card] for card in cards)


def test_numbers_spell_any_cards_and_ignore_other_bytes(build):
    rng = random.Random(1)
    for count in range(41):
        numbers = sorted(rng.sample(range(1, 41), count))
        cards = [bits.CARDS[number - 1] for number in numbers]
        assert build.each(sum(cards)) == cards
        assert build.numbers(sum(cards)) == bytes(numbers)
        assert build.from_numbers(bytes([0, *numbers, 41, 255])) == sum(cards)


@both_aces
def test_meldable_cards_and_completers_are_those_of_a_slow_search(build, rules):
    rng, high = random.Random(2), rules.name == "rummy"
    melds = [set(three) for three in combinations(Cards.ALL, 3) if is_meld(set(three), rules)]
    for _ in range(300):
        hand = set(shuffled(rng, dense=rng.random() < 0.5)[: rng.randrange(16)])
        held = {card for meld in melds if meld <= hand for card in meld}
        wanted = {card for meld in melds if len(meld - hand) == 1 for card in meld - hand}
        assert build.meldable(mask(hand), high) == mask(held)
        assert build.completers(mask(hand), high) == mask(wanted)


@both_aces
def test_lays_are_those_of_a_slow_search(build, rules):
    rng, found = random.Random(3), 0
    suits = [[card for card in Cards.ALL if card.suit == suit] for suit in "cdhs"]
    for turn in range(120):
        # A whole suit has the longest runs, and an ace that is wanted at both ends.
        pool = shuffled(rng, dense=True)[:11] if turn % 6 else rng.sample(rng.choice(suits), 10)
        cut = rng.randrange(3, 7)
        down, hand = frozenset(pool[:cut]), pool[cut:]
        parts = (part for size in range(len(hand) + 1) for part in combinations(hand, size))
        expected = sorted(mask(part) for part in parts if splits(down.union(part), rules))
        assert build.lays(mask(down), mask(hand), rules.name == "rummy") == expected
        found += len(expected)
    splits.cache_clear()
    assert found > 200


def test_both_builds_agree_on_large_hands(compiled):
    rng = random.Random(4)
    for _ in range(2000):
        pool = [MASK[card] for card in shuffled(rng, dense=True)[: rng.randrange(17)]]
        cut, high = rng.randrange(8), rng.random() < 0.5
        down, hand = sum(pool[:cut]), sum(pool[cut:])
        assert compiled.lays(down, hand, high) == masks.lays(down, hand, high)


def copy_of_the_sdk(folder):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(sdk.__file__).parent, folder / "conquian", ignore=ignored)
    return folder / "conquian" / "engine", {"PYTHONPATH": str(folder)}


def test_a_compiled_copy_that_will_not_load_is_passed_over_and_doctor_says_so(compiled, tmp_path):
    engine, env = copy_of_the_sdk(tmp_path)
    (engine / Path(compiled.__file__).name).write_bytes(b"built for another machine")
    shown = conquian("doctor", cwd=tmp_path, env=env, status=None).stdout
    assert "The engine is plain Python" in shown


def test_a_stale_compiled_copy_is_passed_over_and_the_games_are_the_same(compiled, tmp_path):
    engine, plain = copy_of_the_sdk(tmp_path / "sdk")
    with (engine / "masks.py").open("a") as source:
        source.write("# edited since the build\n")
    top = "from conquian.engine import bits"
    bot = write_bot(tmp_path / "teller.py", "print(bits.COMPILED)", top=top)
    games = {}
    for name, env in (("True", {}), ("False", plain)):
        match = "match", bot, "random", "--deals", 30, "--seed", 1, "--out", name
        conquian(*match, cwd=tmp_path, env=env)
        games[name] = exported("--league", name, cwd=tmp_path)
        replay = "replay", games[name][0]["id"], "--league", name
        assert name in conquian(*replay, cwd=tmp_path).stdout
    assert len(games["True"]) == 60
    assert games["True"] == games["False"]
