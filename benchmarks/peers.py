"""One of the kits that we compare with: `python peers.py NAME GAMES` prints its decisions.

Each plays gin rummy, its nearest game, between two random agents in this one process.
As with ours, an observation is made for each decision.
"""

import random
import sys
from collections.abc import Callable
from importlib import import_module


def rlcard(games: int) -> int:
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


PEERS: dict[str, Callable[[int], int]] = {"rlcard": rlcard, "openspiel": openspiel}

if __name__ == "__main__":
    random.seed(1)
    print(PEERS[sys.argv[1]](int(sys.argv[2])))
