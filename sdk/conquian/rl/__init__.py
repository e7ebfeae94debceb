"""Train a bot: standard environments, their encoding, and arrays for value methods and imitation.

Only `env` and `gym_env` need the extra `rl`. All else needs NumPy alone, so a trained bot can use
it in any league. The names below are public, and submodules may change between releases.
"""

from conquian.rl.actions import ACTIONS, spell
from conquian.rl.batch import Afterstates, Batch, afterstates, round_scores
from conquian.rl.environments import env, gym_env
from conquian.rl.imitation import Demonstrations, demonstrations
from conquian.rl.network import ValueNetwork
from conquian.rl.observations import ENCODING_VERSION, choose, observe

__all__ = [
    "ACTIONS",
    "ENCODING_VERSION",
    "Afterstates",
    "Batch",
    "Demonstrations",
    "ValueNetwork",
    "afterstates",
    "choose",
    "demonstrations",
    "env",
    "gym_env",
    "observe",
    "round_scores",
    "spell",
]
