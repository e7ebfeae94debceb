"""`make bench`: what a decision costs here and in other kits, side by side in one run.

A figure is decisions put to a bot per CPU-second of every process, start-up included. Moves that
the referee plays by itself are not decisions. The kits are run in turn, and medians are shown.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from measuring import CONQUIAN, machine, measure, only_sample

from conquian_arena.league.folder import LeagueFolder

HERE = Path(__file__).parent
REPEATS = 5
DEALS = 10_000
RUMMY_DEALS = 175  # about as many decisions as DEALS of classic


def ours(*options: object) -> float:
    with tempfile.TemporaryDirectory() as folder:
        run = measure(*CONQUIAN, "match", "random", "random", "--out", folder, *options)
        with LeagueFolder(Path(folder)) as league:
            totals = league.store.tallies.totals()
    assert "none" not in totals.sandboxes
    assert not any(tally.forfeit_kind for tally in totals.games)
    return sum(usage.decisions for usage in totals.usage.values()) / run.cpu


def other(*command: object) -> float:
    run = measure(*command)
    return int(run.output.split()[-1]) / run.cpu


def main(peers_python: str) -> None:
    print(machine())
    peer = partial(other, peers_python, HERE / "peers.py")
    arena = {
        "Conquian Arena, classic": partial(ours, "--deals", DEALS),
        "Conquian Arena, rummy": partial(ours, "--deals", RUMMY_DEALS, "--rules", "rummy"),
    }
    kits: dict[str, Callable[[], float]] = {
        **arena,
        "kaggle-environments (gin rummy)": partial(peer, "kaggle", 60),
        "one unary gRPC call (no game)": partial(other, sys.executable, HERE / "unary.py", 12_000),
        "RLCard, env.run (gin rummy)": partial(peer, "rlcard", 1_000),
        "RLCard, bare loop (gin rummy)": partial(peer, "rlcard_bare", 1_000),
        "OpenSpiel (gin rummy)": partial(peer, "openspiel", 2_000),
    }
    turns = [[kit() for kit in kits.values()] for _ in range(REPEATS)]
    by_kit = list(zip(*turns, strict=True))
    print(f"\n{'':36}{'decisions a CPU-second':>24}{'range':>18}{'classic / kit':>15}")
    for name, rates in zip(kits, by_kit, strict=True):
        spread = f"{min(rates):,.0f}-{max(rates):,.0f}"
        ratio = "" if name in arena else f"{median(by_kit[0]) / median(rates):15.2f}"
        print(f"{name:36}{median(rates):24,.0f}{spread:>18}{ratio}")

    with tempfile.TemporaryDirectory() as folder:
        match = "match", "random", "greedy", "--deals", DEALS, "--out", folder
        run = measure(*CONQUIAN, *match, watch=only_sample)
    print(f"\nrandom v greedy: {2 * DEALS / run.seconds:,.0f} stored games a second, ", end="")
    print(f"with the runner and its workers at {run.megabytes:.0f} MB")
    writer = run.samples[-1].runner_cpu / (2 * DEALS)
    print(f"the runner alone, start-up included: {writer * 1e6:.0f} µs of CPU a game")


if __name__ == "__main__":
    main(sys.argv[1])
