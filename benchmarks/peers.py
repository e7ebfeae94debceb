"""One of the kits that we compare with: `python peers.py NAME GAMES` prints its decisions.

Each plays gin rummy, its nearest game, between two random agents in this one process. The agents
do no more than ours: they are shown their observation, and pick a legal action.
"""

import random
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def kaggle(games: int) -> int:
    decisions = 0

    def agent(observation: Any, configuration: Any) -> dict[str, int]:
        nonlocal decisions
        actions = observation.get("legalActions")
        decisions += bool(actions)
        return {"submission": random.choice(actions or [-1])}

    options = {"includeLegalActions": True}
    environment = import_module("kaggle_environments").make("open_spiel_gin_rummy", options)
    for _ in range(games):
        environment.run([agent, agent])
    return decisions


def rlcard(games: int) -> int:
    environment = import_module("rlcard").make("gin-rummy", config={"seed": 1})
    decisions = 0
    for _ in range(games):
        state, _player = environment.reset()
        while not environment.is_over():
            state, _player = environment.step(random.choice(list(state["legal_actions"])))
            decisions += 1
    return decisions


def openspiel(games: int) -> int:
    game = import_module("pyspiel").load_game("gin_rummy")
    decisions = 0
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                decisions += 1
            state.apply_action(random.choice(state.legal_actions()))
    return decisions


PEERS: dict[str, Callable[[int], int]] = {f.__name__: f for f in (kaggle, rlcard, openspiel)}

if __name__ == "__main__":
    random.seed(1)
    print(PEERS[sys.argv[1]](int(sys.argv[2])))
