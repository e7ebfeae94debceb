"""Exported games as arrays."""

import json

import numpy as np
import pytest

from coached_games import recorded
from conquian import ConquianError, Rules, rl
from conquian_arena.coach.judge import choices
from conquian_arena.records.export import export_line
from conquian_bots.greedy import Greedy
from conquian_bots.random import Random

GAMES = [
    recorded(Greedy, Random, seed=2),
    recorded(Random, Greedy, seed=1, rules=Rules.rummy(max_rounds=2, target=500)),
]
LINES = list(map(export_line, GAMES))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_rows_spell_the_bots_choices_again(encoding, tmp_path):
    (tmp_path / "games.jsonl").write_text("\n\n".join(LINES), encoding)
    shown = rl.demonstrations(tmp_path / "games.jsonl", bot="greedy")
    rows = zip(*shown)

    def policy(observation, mask):
        stored, stored_mask, action, reward, number = next(rows)
        assert np.array_equal(observation, stored) and np.array_equal(mask, stored_mask)
        winner = GAMES[number].winner
        assert reward == (0 if winner is None else 1 if winner == number else -1)
        return action

    for seat, game in enumerate(GAMES):
        for _, view, move in choices(game):
            assert view.seat != seat or rl.choose(view, policy) == move
    assert next(rows, None) is None


def test_a_forfeited_game_is_left_out():
    game = json.loads(LINES[0])
    assert len(rl.demonstrations([game]).actions)
    assert rl.demonstrations([game | {"forfeit": {"seat": 0}}]).observations.shape == (0, 950)


@pytest.mark.parametrize(
    ("text", "bot", "says"),
    [
        (LINES[0], "greed", "bots are: greedy, random"),
        (f"{LINES[0]}\n{LINES[1][:99]}", None, "line 2"),
        ("{}", None, "Game 1 .* no field 'bots'"),
        (LINES[0].replace('"pass"', '"draw"'), None, "Game 1 .*draw"),
    ],
    ids=["bot", "cut", "fields", "move"],
)
def test_bad_input(text, bot, says, tmp_path):
    (tmp_path / "games.jsonl").write_text(text)
    with pytest.raises(ConquianError, match=says):
        rl.demonstrations(tmp_path / "games.jsonl", bot)
