"""`make bench`: what a decision costs here and in other kits, side by side in one run.

A figure is decisions put to a bot per CPU-second of every process, start-up included. Moves that
the referee plays by itself are not decisions. The contestants take turns, and medians are shown.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from measuring import CONQUIAN, machine, measure, only_sample

from conquian import Cards, Rules, State
from conquian_arena.league.folder import League

HERE = Path(__file__).parent
REPEATS = 5
DEALS = 10_000
RUMMY_DEALS = 175  # about as many decisions as DEALS of classic


def ours(*options: object) -> float:
    with tempfile.TemporaryDirectory() as folder:
        run = measure(*CONQUIAN, "match", "random", "random", "--out", folder, *options)
        with League(Path(folder)) as league:
            totals = league.store.tallies.totals()
    assert "none" not in totals.sandboxes
    assert not any(tally.forfeit_kind for tally in totals.games)
    return sum(usage.decisions for usage in totals.usage.values()) / run.cpu


def other(*command: object) -> float:
    run = measure(*command)
    return int(run.output.split()[-1]) / run.cpu


def playouts() -> float:
    rng, rules, count = random.Random(1), Rules.classic(), 20_000
    packs = [rng.sample(list(Cards.ALL), 40) for _ in range(count)]
    began = time.process_time()
    for pack in packs:
        State.deal(rules, pack).playout(rng)
    return count / (time.process_time() - began)


def main(peers_python: str) -> None:
    print(machine())
    peer = partial(other, peers_python, HERE / "peers.py")
    contestants: dict[str, Callable[[], float]] = {
        "Conquian Arena, classic": partial(ours, "--deals", DEALS),
        "Conquian Arena, rummy": partial(ours, "--deals", RUMMY_DEALS, "--rules", "rummy"),
        "kaggle-environments (gin rummy)": partial(peer, "kaggle", 60),
        "one unary gRPC call (no game)": partial(other, sys.executable, HERE / "unary.py", 12_000),
        "RLCard, env.run (gin rummy)": partial(peer, "rlcard", 1_000),
        "RLCard, bare loop (gin rummy)": partial(peer, "rlcard_bare", 1_000),
        "OpenSpiel (gin rummy)": partial(peer, "openspiel", 2_000),
    }
    turns = [[contestant() for contestant in contestants.values()] for _ in range(REPEATS)]
    by_contestant = list(zip(*turns, strict=True))
    print(f"\n{'':36}{'decisions a CPU-second':>24}{'range':>18}{'ours / it':>11}")
    for name, rates in zip(contestants, by_contestant, strict=True):
        spread = f"{min(rates):,.0f}-{max(rates):,.0f}"
        ratio = median(by_contestant[0]) / median(rates)
        print(f"{name:36}{median(rates):24,.0f}{spread:>18}{ratio:11.2f}")

    with tempfile.TemporaryDirectory() as folder:
        match = "match", "random", "greedy", "--deals", DEALS, "--out", folder
        run = measure(*CONQUIAN, *match, watch=only_sample)
    print(f"\nrandom v greedy: {2 * DEALS / run.seconds:,.0f} stored games a second, ", end="")
    print(f"with the runner and its workers at {run.megabytes:.0f} MB")
    writer = run.samples[-1].runner_cpu / (2 * DEALS)
    print(f"the runner alone, start-up included: {writer * 1e6:.0f} µs of CPU a game")
    rate = median(playouts() for _ in range(REPEATS))
    print(f"random play-outs of classic, the deal included: {rate:,.0f} a second")


if __name__ == "__main__":
    main(sys.argv[1])
