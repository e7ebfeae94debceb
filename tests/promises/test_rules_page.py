"""The examples in docs/rules.md, put to the engine."""

import re
from pathlib import Path

import pytest

from conquian import Cards, Move, Phase, Rules, position
from conquian._engine.rummy import RummyRound
from conquian.cards import mask_of
from conquian.rules import OPTIONS

PAGE = (Path(__file__).parents[2] / "docs/rules.md").read_text()
POSITIONS = re.findall(r"```position\n(.*?)```", PAGE, re.S)


def rows(heading):
    table = PAGE.partition(f"| {heading} |")[2].partition("\n\n")[0]
    found = [line.replace("`", "").split("|")[1:-1] for line in table.splitlines()[2:]]
    assert found
    return [[cell.strip() for cell in row] for row in found]


@pytest.mark.parametrize("block", POSITIONS, ids=range(len(POSITIONS)))
def test_position(block):
    lines = [line.partition("#")[0].strip().split(maxsplit=1) for line in block.splitlines()]
    moves = {Move.parse(text): key == "legal" for key, text in lines if key.endswith("legal")}
    facts = {key: text for key, text in lines if not key.endswith("legal")}
    name, *options = facts.pop("rules", "classic").split()
    rules = Rules.from_dict({"name": name} | dict(option.split("=") for option in options))
    tables = [facts.pop("table", ""), facts.pop("theirs", "")]
    view = position(rules=rules, tables=tables, **facts)
    assert moves and {move: move in view.moves for move in moves} == moves


def test_melds():
    for cards, *answers, _ in rows("Cards"):
        for rules, answer in zip((Rules.classic(), Rules.rummy()), answers, strict=True):
            assert (rules.melds(cards) is not None) == (answer == "yes"), cards


def test_scoring():
    for hands, *scores in rows("Hands left"):
        for scoring, points in zip(OPTIONS["scoring"], scores, strict=True):
            rules = Rules.rummy(players=3, scoring=scoring)
            # A pack of these hands alone: 0 is no card.
            left = [
                list(map(mask_of, Cards(hand.replace("none", "")))) for hand in hands.split(",")
            ]
            pack = [hand.pop() if hand else 0 for _ in range(rules.hand_size) for hand in left]
            round = RummyRound(rules, 0, 1, (0, 0, 0)).deal([*pack, 0])
            round.finish()
            assert ", ".join(map(str, round.outcome().points)) == points, (hands, scoring)


def test_every_move_phase_and_option_is_explained():
    assert len({Move.parse(move) for move, *_ in rows("Move")}) == 6
    assert {phase for phase, *_ in rows("Phase")} == set(Phase) - {"start", "drawn", "over"}
    options = rows("Option")
    assert [name for name, *_ in options if name] == list(OPTIONS)
    values = " ".join(value for _, value, _ in options)
    assert all(word in values for word in (*OPTIONS["scoring"], *OPTIONS["pickup"]))
