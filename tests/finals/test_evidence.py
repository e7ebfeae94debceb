"""A final's statistics, on simulated bots."""

import numpy as np
import pytest

from conquian_arena.finals.knockout import bracket
from simulated_finals import circle, final, scores_of

TRIALS = 40


@pytest.mark.slow
@pytest.mark.parametrize(
    "scores", [scores_of(np.zeros(2)), scores_of(np.zeros(4)), circle(3, 0.1), circle(6, 0.01)]
)
def test_a_field_with_no_best_bot_seldom_has_a_clear_winner(scores):
    rng = np.random.default_rng(1)
    finals = [final(scores, range(len(scores)), 12_000, rng) for _ in range(TRIALS)]
    assert sum(contest.clear for contest, _ in finals) <= 0.05 * TRIALS
    assert max(games for _, games in finals) <= 12_000


def test_a_better_bot_wins_clearly_from_the_last_seed_and_the_weak_drop_out_early():
    rng, scores = np.random.default_rng(2), scores_of(np.array([-0.2, 0, 0, 0.06]))
    for _ in range(10):
        contest, games = final(scores, range(4), 100_000, rng)
        assert (contest.order[0], contest.clear) == (3, True)
        assert games < 50_000
        assert contest.deals[0] < contest.deals[3] / 2


def test_a_bracket_gives_its_byes_to_the_best_and_keeps_them_apart():
    assert bracket(8) == [0, 7, 3, 4, 1, 6, 2, 5]
    assert bracket(5) == [0, None, 3, 4, 1, None, 2, None]
