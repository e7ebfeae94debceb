"""The SDK's values hash, copy and pickle as values do, and convert to numbers."""

import copy
import os
import pickle
import subprocess
import sys
from random import Random

import numpy as np
import pytest

from conquian import Card, Cards, ConquianError, Move, Result, Rules
from positions import shuffled, states

LAST = list(states(Rules.classic(), 1))[-1]
MIDDLE = list(states(Rules.rummy(players=3), 1))[11]
VALUES = [
    *(Card("7h"), Cards("5h Kd"), Cards(), Move.PASS, Move("5h 6h 7h", "Kd"), Rules.rummy()),
    *(LAST, MIDDLE, LAST.view(0), MIDDLE.view(1), *LAST.view(0).history[:2]),
    *(LAST.outcome._replace(winner=None), Result(None, (0, 0))),
]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_copies_and_pickles_are_equal_and_hash_alike(value):
    pickles = [pickle.dumps(value, protocol) for protocol in range(pickle.HIGHEST_PROTOCOL + 1)]
    for other in (copy.copy(value), copy.deepcopy(value), *map(pickle.loads, pickles)):
        assert (other, hash(other)) == (value, hash(value))


def test_the_moves_without_cards_stay_the_same_objects():
    for move in (Move.PASS, Move.FORCE, Move.DRAW):
        assert pickle.loads(pickle.dumps(move)) is copy.deepcopy(move) is copy.copy(move) is move


def test_hashes_are_the_same_in_another_process():
    script = "import pickle, sys; print(list(map(hash, pickle.load(sys.stdin.buffer))))"
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        input=pickle.dumps(VALUES),
        env=os.environ | {"PYTHONHASHSEED": "random"},
    )
    assert printed.decode().strip() == str(list(map(hash, VALUES)))


def test_cards_go_to_numbers_and_back():
    assert [Card.from_index(index) for index in np.arange(40)] == list(Cards.ALL)
    rng = Random(0)
    for size in range(41):
        cards = Cards(shuffled(rng)[:size])
        array = cards.to_array()
        assert np.flatnonzero(array).tolist() == [card.index for card in cards]
        assert cards.to_int() == sum(1 << card.index for card in cards)
        assert Cards.from_int(cards.to_int()) == cards
        for same in (array, array > 0, array.reshape(4, 10), array.astype(int).tolist()):
            assert Cards.from_array(same) == cards


@pytest.mark.parametrize(
    ("convert", "value"),
    [
        *((Card.from_index, index) for index in (-1, 40, 1.0, "1")),
        *((Cards.from_int, number) for number in (-1, 1 << 40, None)),
        *((Cards.from_array, array) for array in ([3, 17], np.full(40, 0.5), np.ones((2, 40)), 7)),
    ],
)
def test_numbers_that_are_no_cards_are_refused(convert, value):
    with pytest.raises(ConquianError, match=r"from 0 to|40 values"):
        convert(value)
