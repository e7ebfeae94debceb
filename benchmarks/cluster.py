"""What Dask costs: python benchmarks/cluster.py, with the extra [cluster] installed.

The same games are played on two cores, by turns with local workers and on a loopback cluster of
two one-thread workers.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from measuring import CONQUIAN, machine, measure, only_sample

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from real_cluster import Cluster, make_league, stored

DEALS = 20_000


def play(folder: Path, *options: object) -> tuple[float, float]:
    """Games a second, and the runner's CPU seconds for a game."""
    league = make_league(folder, "random", "greedy", deals=DEALS)
    run = measure(*CONQUIAN, "run", "--league", league, *options, watch=only_sample)
    games = stored(league)
    return games / run.seconds, run.samples[-1].runner_cpu / games


def main(home: Path) -> None:
    print(machine())
    with Cluster(home) as cluster:
        cluster.scheduler()
        cluster.worker()
        cluster.worker()
        ways = {"local": ("--jobs", 2), "cluster": ("--scheduler", cluster.address)}
        turns = [{way: play(home / f"{way}-{n}", *ways[way]) for way in ways} for n in range(3)]
    for way in ways:
        rate, writer = map(median, zip(*(turn[way] for turn in turns), strict=True))
        print(f"{way}: {rate:,.0f} games a second; the runner uses {writer * 1e6:.0f} µs a game")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
