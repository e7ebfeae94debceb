"""Steps a CPU-second of `conquian.rl`, beside PettingZoo's gin_rummy: `make bench-environments`.

Every agent picks at random among what its mask allows, and is shown an observation for each step.
PettingZoo has since removed gin_rummy, so it runs under the Python that is given as the argument.
"""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

SECONDS = 1.0
TURNS = 3  # the forms take turns, so that a busy spell slows them all
ROUNDS_AT_ONCE = 256


def rate(play: Callable[[], int]) -> float:
    steps, started = 0, time.process_time()
    while (seconds := time.process_time() - started) < SECONDS:
        steps += play()
    return steps / seconds


def aec_game(env: Any) -> int:
    steps = 0
    env.reset()
    for _ in env.agent_iter():
        shown, _, ended, cut, _ = env.last()
        env.step(None if ended or cut else random.choice(np.flatnonzero(shown["action_mask"])))
        steps += not (ended or cut)
    return steps


def batch_of_rounds(rules: Any, by_row: bool) -> int:
    from conquian.rl import Batch

    batch, rng, count = Batch.deal(rules, ROUNDS_AT_ONCE), np.random.default_rng(), 0
    while rows := len(batch.afterstates().counts):
        batch = batch.play(batch.best(rng.random(rows)))
        count += rows if by_row else len(batch)
    return count


def main(peers_python: str) -> None:
    from measuring import machine

    from conquian import Rules, rl

    forms = {"gin_rummy": lambda: float(subprocess.check_output(peer, text=True).split()[-1])}
    peer = [peers_python, __file__, "--gin-rummy"]
    for rules in (Rules.classic(), Rules.rummy()):
        forms |= {
            f"{rules.name}: env, actions": partial(rate, partial(aec_game, rl.env(rules))),
            f"{rules.name}: Batch, moves": partial(rate, partial(batch_of_rounds, rules, False)),
            f"{rules.name}: Batch, rows": partial(rate, partial(batch_of_rounds, rules, True)),
        }
    turns = [[measure() for measure in forms.values()] for _ in range(TURNS)]
    rates = list(map(statistics.median, zip(*turns, strict=True)))
    print(machine())
    for name, steps in zip(forms, rates, strict=True):
        print(f"{name:24} {steps:9,.0f} a CPU-second {steps / rates[0]:6.1f} times")


if __name__ == "__main__":
    if sys.argv[1:] == ["--gin-rummy"]:
        from pettingzoo.classic import gin_rummy_v4

        print(rate(partial(aec_game, gin_rummy_v4.env())))
    elif len(sys.argv) == 2:
        main(sys.argv[1])
    else:
        sys.exit(__doc__)
