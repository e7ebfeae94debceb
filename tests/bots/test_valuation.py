"""The network of the first release's champion, which leagues still hold."""

import io
import json
import zipfile
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

from conquian import Bot, Card, Cards, Move, Rules, State, play
from conquian._engine import bits
from conquian._engine.melds import splits
from conquian.cards import cards_of, mask_of
from conquian.valuation import goals
from conquian.valuation.features import Choice, describe
from conquian.valuation.network import Network
from positions import shuffled

RELEASED = Path(__file__).parents[1] / "released"
with zipfile.ZipFile(RELEASED / "format-1-classic.zip") as league:
    [weights] = [name for name in league.namelist() if name.endswith("weights.npz")]
    NETWORK = Network.load(io.BytesIO(league.read(weights)))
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
    view = state.view(state.seat)
    return Choice(view._sight, view._history, view._codes)


def test_the_goals_are_the_tables_of_eleven():
    listed = set(goals.every_goal().tolist())
    rng = Random(1)
    assert all(splits(goal, False) for goal in rng.sample(sorted(listed), 300))
    found = 0
    for _ in range(10):
        pool = mask_of(shuffled(rng, dense=True)[:15])
        elevens = {t for t in map(sum, combinations(bits.each(pool), 11)) if splits(t, False)}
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
            hand, table = map(mask_of, view.after(move))
            missing = every[every & table == table] & ~(hand | table)
            missing = missing[missing & ~mask_of(view.unseen) == 0].tolist()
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


def test_it_plays_the_games_that_it_did():
    class Stored(Bot):
        def choose(self, view):
            scores = NETWORK.estimates(view)
            return view.moves[scores.index(max(scores))]

    for game in json.loads((RELEASED / "first-champion-games.json").read_text()):
        history = play(Stored, Stored, packs=[game["pack"]]).rounds[0].view(0).history
        assert [str(event.move) for event in history if event.move] == game["moves"]
