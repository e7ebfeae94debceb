"""The position after each move, for one view and in batches."""

import hashlib
import json
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
import pytest

from conquian import Cards, ConquianError, Move, Rules, State, rl
from conquian_bots.champion.bot import NETWORKS
from positions import RULE_SETS, shuffled, states

every_game = pytest.mark.parametrize("rules", RULE_SETS, ids=str)
RELEASED = json.loads((Path(__file__).parents[1] / "released" / "encoding-1.json").read_text())


def choices(rules, seeds=range(4)):
    played = [state for seed in seeds for state in states(rules, seed, dense=seed > 1)]
    return [state for state in played if len(state.moves) > 1]


def plane(rows, row, number):
    return Cards.from_array(rows.cards[row, :, number])


def checksum(rules):
    digest = hashlib.sha256()
    for state in choices(rules):
        view = state.view(state.seat)
        actions = rl.spell(view, view.moves[-1])
        shown = rl.observe(view, actions[:-1])
        for part in (*rl.afterstates(view), *shown.values(), np.array(actions)):
            digest.update(np.nan_to_num(part, nan=-1).astype("<f4").tobytes())
    return digest.hexdigest()


@every_game
def test_the_released_encoding_stays(rules):
    assert checksum(rules) == RELEASED["checksums"][str(rules)]


def test_the_released_names_stay():
    assert set(RELEASED["names"]) <= set(rl.__all__)


@every_game
def test_a_batch_gives_what_the_views_give_and_so_nothing_hidden(rules):
    some = choices(rules)
    batch = rl.Batch(some)
    alone = [rl.afterstates(state.view(state.seat)) for state in some]
    for together, parts in zip(batch.afterstates(), zip(*alone)):
        np.testing.assert_array_equal(together, np.concatenate(parts))
    assert batch.seats.tolist() == [state.seat for state in some]


@every_game
def test_the_planes_are_the_cards_after_the_move(rules):
    for state in choices(rules, [1, 2]):
        view = state.view(state.seat)
        rows = rl.afterstates(view)
        for row, move in list(enumerate(view.moves))[::4]:
            following = view.tables[(view.seat + 1) % rules.players]
            thrown = move.discard or (view.offer if not move.meld else None)
            expected = [*view.after(move), following, view.unseen, Cards(thrown or ())]
            assert [plane(rows, row, number) for number in range(5)] == expected
            assert rows.counts[row, -16:].tolist() == rows.cards[row].sum((0, 2)).tolist()


@pytest.mark.parametrize(
    "rules",
    [Rules.classic(), *[Rules.rummy(players=players, turnovers=0) for players in (2, 3, 4)]],
    ids=str,
)
def test_the_winning_cards_are_those_of_a_slow_search(rules):
    found, spare = 0, rules.name == "rummy"  # whoever draws may go out with a discard
    for state in choices(rules, range(2, 8 if rules.players < 4 else 60, 2)):
        view = state.view(state.seat)
        rows = rl.afterstates(view)
        for row, move in list(enumerate(view.moves))[::7]:
            hand, table = view.after(move)
            kept = [hand, *map(Cards, combinations(hand, len(hand) - 1) if spare and hand else ())]
            winning = [
                card
                for card in rules.meldable(Cards.ALL) & view.unseen
                if any(rules.melds(table | part | card) for part in kept)
            ]
            assert plane(rows, row, 7) == Cards(winning), (view, move)
            found += len(winning)
    assert found > 5


@pytest.mark.parametrize("rules", RULE_SETS[:3], ids=str)
def test_estimates_ignore_the_suits_names_and_in_classic_the_ranks_direction(rules):
    pack, rng = list(Cards.ALL), Random(1)

    def twin(card):
        rank = card.index % 10 if rules.name == "rummy" else 9 - card.index % 10
        return pack[(2, 0, 3, 1)[card.index // 10] * 10 + rank]

    def twin_move(move):
        if not (move.meld or move.discard):
            return move
        return Move(map(twin, move.meld), move.discard and twin(move.discard))

    def estimates(state):
        return dict(zip(state.moves, NETWORKS[rules.name].estimates(state.view(state.seat))))

    cards = shuffled(rng, dense=True)
    state, other = State.deal(rules, cards), State.deal(rules, map(twin, cards))
    while state.moves:
        ours = {twin_move(move): score for move, score in estimates(state).items()}
        assert ours == pytest.approx(estimates(other), abs=1e-4)
        move = rng.choice(state.moves)
        state, other = state.play(move), other.play(twin_move(move))


@every_game
def test_a_batch_plays_as_states_do(rules):
    batch, rng, ended = rl.Batch.deal(rules, 6, seed=1), np.random.default_rng(0), 0
    assert list(batch) == list(rl.Batch.deal(rules, 6, seed=1))
    while len(batch):
        values = rng.integers(3, size=len(batch.owners))
        best, expected = batch.best(values), []
        for index, state in enumerate(batch):
            if state.outcome:
                assert (batch.scores[index] == rl.round_scores(rules, state.outcome.points)).all()
                ended += 1
                continue
            assert np.isnan(batch.scores[index]).all()
            state = state.play(state.moves[values[batch.owners == index].argmax()])
            while len(state.moves) == 1:
                state = state.play(state.moves[0])
            expected.append(state)
        batch = batch.play(best)
        assert list(batch) == expected
    assert ended == 6


@pytest.mark.parametrize(
    ("rules", "points", "scores"),
    [
        (Rules.classic(), [0, 1], [0, 1]),
        (Rules.classic(), [0, 0], [0.5, 0.5]),
        (Rules.rummy(), [20, 0], [0.7, 0.3]),
        (Rules.rummy(), [70, 0], [1, 0]),
        (Rules.rummy(max_rounds=1), [3, 0], [1, 0]),
        (Rules.rummy(players=4), [0, 0, 20, 0], [0.2, 0.2, 0.4, 0.2]),
    ],
)
def test_round_scores(rules, points, scores):
    assert rl.round_scores(rules, points).tolist() == pytest.approx(scores)


BATCH = rl.Batch.deal(Rules.classic(), 2, seed=0)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: rl.Batch([]), "one or more States"),
        (lambda: rl.Batch([BATCH[0], choices(RULE_SETS[1], [0])[0]]), "the same rules"),
        (lambda: rl.Batch.deal(Rules.classic(), 0), "count cannot be 0"),
        (lambda: BATCH.play([-1]), "a list of rows"),
        (lambda: BATCH.play([len(BATCH.owners)]), "a list of rows"),
        (lambda: BATCH.play([0.5]), "a list of rows"),
        (lambda: BATCH.best([1]), "one a row"),
        (lambda: rl.round_scores(Rules.classic(), [1]), "each of 2 seats"),
        (lambda: rl.ValueNetwork.load(__file__), "not written by ValueNetwork.save"),
    ],
)
def test_bad_input(call, says):
    with pytest.raises(ConquianError, match=says):
        call()


def test_weights_of_another_encoding_are_refused(tmp_path):
    np.savez(tmp_path / "later.npz", np.zeros((2, 2)), encoding=2)
    with pytest.raises(ConquianError, match="version 2 of the encoding"):
        rl.ValueNetwork.load(tmp_path / "later.npz")
