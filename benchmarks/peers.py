"""One of the kits that we compare with: `python peers.py NAME GAMES` prints its decisions.

Each plays gin rummy, its nearest game, between two random agents in this one process.
As with ours, an observation is made for each decision.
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
    """As its own examples play: `run`, with its `RandomAgent`."""
    environment = import_module("rlcard").make("gin-rummy", config={"seed": 1})
    agent = import_module("rlcard.agents.random_agent").RandomAgent(environment.num_actions)
    environment.set_agents([agent, agent])
    # A trajectory is a seat's states with its actions between them.
    return sum(len(seat) // 2 for _ in range(games) for seat in environment.run()[0])


def rlcard_bare(games: int) -> int:
    """With no agent objects and no record of the game: RLCard at its fastest."""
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


PEERS: dict[str, Callable[[int], int]] = {
    f.__name__: f for f in (kaggle, rlcard, rlcard_bare, openspiel)
}

if __name__ == "__main__":
    random.seed(1)
    print(PEERS[sys.argv[1]](int(sys.argv[2])))
