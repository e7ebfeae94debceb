"""The two environments, under their libraries' own checks."""

import copy
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from conquian import Bot, ConquianError, IllegalMove, Rules, rl
from conquian_bots.champion import Champion
from conquian_bots.greedy import Greedy

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # they advise against dictionaries
every_game = pytest.mark.parametrize(
    "rules",
    [Rules.classic(), *[Rules.rummy(players=players, max_rounds=2) for players in (2, 3, 4)]],
    ids=str,
)


@every_game
def test_the_libraries_checks_pass(rules):
    env = rl.env(rules)
    for agent in env.possible_agents:
        env.action_space(agent).seed(0)
    api_test(env, num_cycles=50)
    seed_test(lambda: rl.env(rules), num_cycles=50)
    check_env(rl.gym_env(Greedy, rules))


@every_game
def test_a_whole_game_rewards_its_winner_and_shows_each_seat_only_its_view(rules):
    env, rng, rewards = rl.env(rules), random.Random(0), {}
    env.reset(seed=3)
    for agent in env.agent_iter():
        shown, rewards[agent], over, _, _ = env.last()
        other = next((name for name in env.agents if name != agent), None)
        before = other and env.observe(other)
        assert not (other and before["action_mask"].any())
        action = None if over else rng.choice(np.flatnonzero(shown["action_mask"]))
        env.step(action)
        if not over and rl.ACTIONS[action] == "take" and "melding" in env.render():
            assert (env.observe(other)["observation"] == before["observation"]).all()
    assert sum(rewards.values()) == pytest.approx(0)
    winners = [f"won by seat {agent[-1]}" for agent, reward in rewards.items() if reward == 1]
    assert env.render().splitlines()[0].endswith(winners[0] if winners else "drawn")


class Erratic(Bot):
    def choose(self, view):
        return self.rng.choice(view.moves)


def step_and_show(env, rng):
    """Take one random action, or begin the next game. Return all that can then be seen."""
    if hasattr(env, "action_masks"):
        shown, reward, over, _, _ = env.step(rng.choice(np.flatnonzero(env.action_masks())))
        seen = shown.tobytes(), reward, env.render()
    else:
        shown, reward, over, _, _ = env.last()
        env.step(None if over else rng.choice(np.flatnonzero(shown["action_mask"])))
        seen, over = (shown["observation"].tobytes(), reward, env.render()), not env.agents
    if over:
        env.reset()
    return seen


@every_game
@pytest.mark.parametrize("opponent", [None, Erratic, Champion])
def test_a_copy_or_a_pickle_plays_on_as_the_original_does(rules, opponent):
    def seen(env, between):
        env.reset(seed=1)
        rng = random.Random(1)
        return [step_and_show(env := between(env, step), rng) for step in range(120)]

    def copied(env, step):
        if step % 7:
            return env
        twin = copy.deepcopy(env) if step % 2 else pickle.loads(pickle.dumps(env))
        step_and_show(env, random.Random(step))  # which must not disturb its twin
        return twin

    env = rl.gym_env(opponent, rules) if opponent else rl.env(rules)
    assert seen(env, lambda env, _: env) == seen(env, copied)


def test_opponents_are_called_as_in_a_game_and_leave_the_trainers_generators_alone():
    calls, seats = [], set()

    class Listener(Bot):
        def choose(self, view):
            return random.choice(view.moves)

        def round_over(self, view):
            calls.append("round")

        def game_over(self, result):
            calls.append(result)

    env = rl.gym_env([Listener, Greedy()], Rules.rummy(players=3, max_rounds=2, target=500))
    before = random.getstate()
    for seed in range(4):
        calls.clear()
        _, info = env.reset(seed=seed)
        over = False
        while not over:
            assert (env.action_masks() == info["action_mask"]).all()
            _, reward, over, _, info = env.step(env.action_masks().argmax())
        assert calls[:-1] == ["round", "round"]
        assert reward == {info["seat"]: 1, None: 0}.get(calls[-1].winner, -0.5)
        seats.add(info["seat"])
    assert len(seats) > 1
    assert random.getstate() == before


def test_a_masked_action_raises_in_one_and_forfeits_in_the_other():
    env, against = rl.env(), rl.gym_env(Greedy)
    env.reset(seed=0)
    against.reset(seed=0)
    with pytest.raises(IllegalMove, match="masked out"):
        env.step(rl.ACTIONS.index("draw"))
    _, reward, over, _, info = against.step(rl.ACTIONS.index("draw"))
    assert (reward, over, "masked out" in info["forfeit"]) == (-1, True, True)
    with pytest.raises(ConquianError, match="game is over"):
        against.step(0)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: rl.env("rummy"), r"Give Rules.classic\(\)"),
        (lambda: rl.env(render_mode="rgb_array"), "render_mode cannot be"),
        (lambda: rl.env().step(0), r"Call reset\(\) first"),
        (lambda: rl.gym_env("greedy"), "conquian_bots.greedy import Greedy"),
        (lambda: rl.gym_env([Greedy, Greedy]), "a list of 1, not 2"),
    ],
)
def test_bad_input(call, says):
    with pytest.raises(ConquianError, match=says):
        call()


def test_a_trained_bot_needs_no_extra():
    script = """
import sys
sys.modules["gymnasium"] = sys.modules["pettingzoo"] = None
from conquian import position, rl
print(rl.choose(position("5h 6h Jh Ac Ad As 2c 4d Qs Kd", "3s"), lambda _, mask: mask.argmax()))
rl.env()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "pass\n"
    assert "needs gymnasium, which comes with the extra rl" in done.stderr
