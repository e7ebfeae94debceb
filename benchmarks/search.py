"""`make bench-search`: what a search bot gets done, beside the first release in the same run.

Each figure is a rate per CPU-second, taken in a process of its own. The two releases take turns,
and medians are shown. This file runs under both, so it imports only what both have.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from random import Random
from statistics import median

from conquian import Cards, Rules, State, View
from conquian_bots.counter import Counter

REPEATS = 5
SECONDS = 0.7  # for each figure in each turn
BATCH = 200  # play-outs in a call


def first_views(rules: Rules) -> list[View]:
    rng = Random(1)
    return [State.deal(rules, rng.sample(list(Cards.ALL), 40)).view(0) for _ in range(50)]


def decisions(rules: Rules) -> list[View]:
    """Those that `counter` meets against itself."""
    rng, views = Random(1), []
    while len(views) < 1000:
        state = State.deal(rules, rng.sample(list(Cards.ALL), 40))
        while state.moves:
            view = state.view(state.seat)
            views += [view] * (len(view.moves) > 1)
            state = state.play(Counter().choose(view))
    return views


def rate(work: Callable[[View], object], views: list[View]) -> float:
    began, done = time.process_time(), 0
    while (spent := time.process_time() - began) < SECONDS:
        for view in views:
            work(view)
        done += len(views)
    return done / spent


def rates() -> dict[str, float]:
    rng, found = Random(1), {}

    def loop(view: View) -> None:
        view.sample(rng).play(view.moves[0]).playout(rng)

    def playouts(policy: str, view: View) -> None:
        view.playouts(view.moves[0], BATCH, rng, policy)

    for rules in (Rules.classic(), Rules.rummy()):
        views = first_views(rules)
        found[f"{rules.name}: loop"] = rate(loop, views)
        for policy in ("random", "counter") if hasattr(View, "playouts") else ():
            batches = rate(partial(playouts, policy), views)
            found[f"{rules.name}: playouts, {policy}"] = BATCH * batches
        found[f"{rules.name}: counter's decisions"] = rate(Counter().choose, decisions(rules))
    return found


def main(baseline_python: str) -> None:
    from measuring import machine

    def turn(python: str) -> dict[str, float]:
        return json.loads(subprocess.check_output([python, "-P", __file__]))

    print(machine())
    turns = [(turn(sys.executable), turn(baseline_python)) for _ in range(REPEATS)]
    print(f"\n{'':32}{'now':>10}{'baseline':>10}{'ratio':>8}")
    for name in turns[0][0]:
        beside = name if name in turns[0][1] else f"{name.partition(':')[0]}: loop"
        now, then = median(t[0][name] for t in turns), median(t[1][beside] for t in turns)
        print(f"{name:32}{now:10,.0f}{then:10,.0f}{now / then:8.1f}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        main(sys.argv[1])
    else:
        print(json.dumps(rates()))
