"""What a search bot gets done in a CPU-second, as JSON for `make bench`. Any release can run it."""

import json
import time
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from random import Random
from typing import TypeVar

from conquian import Cards, Rules, State, View
from conquian_bots.counter import Counter

SECONDS = 0.5  # for each figure
BATCH = 200  # play-outs in a call

Position = TypeVar("Position", View, State)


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
            if len(view.moves) > 1:
                views.append(view)
            state = state.play(Counter().choose(view))
    return views


def rate(work: Callable[[Position], object], positions: list[Position]) -> float:
    began, done = time.process_time(), 0
    while (spent := time.process_time() - began) < SECONDS:
        for position in positions:
            work(position)
        done += len(positions)
    return done / spent


def rates() -> dict[str, float]:
    rng, found = Random(1), {}

    def loop(view: View) -> None:
        view.sample(rng).play(view.moves[0]).playout(rng)

    def playouts(policy: str, view: View) -> None:
        view.playouts(view.moves[0], BATCH, rng, policy)

    for rules in (Rules.classic(), Rules.rummy()):
        views = first_views(rules)
        found[f"`{rules.name}`: loops of `sample`, `play` and `playout` a second"] = rate(
            loop, views
        )
        for policy in ("random", "counter"):
            batches = rate(partial(playouts, policy), views)
            found[f"`{rules.name}`: `playouts` a second, {policy}"] = BATCH * batches
        met = decisions(rules)
        found[f"`{rules.name}`: `counter`'s decisions a second"] = rate(Counter().choose, met)
        states = [view.sample(rng) for view in met]
        for call, work, positions in [
            ("`sample`", lambda view: view.sample(rng), views),
            ("`state.moves`, read again,", attrgetter("moves"), states),
            ("`hash(state)`", hash, states),
        ]:
            found[f"`{rules.name}`: calls of {call} a second"] = rate(work, positions)
    return found


if __name__ == "__main__":
    print(json.dumps(rates()))
