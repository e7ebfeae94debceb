"""The figures of docs/results.md, from simulated leagues: python benchmarks/ratings.py"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from conquian_arena.ranking.sprt import Sprt
from conquian_arena.reports.sequential import sequential
from conquian_arena.reports.standings import standings
from conquian_arena.scheduling.seating import plan

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from simulated_leagues import run_sprt, simulate, store_tallies, totals_of, true_ratings

BOTS = 12


def close_skills(rng: np.random.Generator) -> np.ndarray:
    """Best first."""
    return np.sort(rng.normal(0, 0.5, BOTS))[::-1]


def _number(row) -> int:
    """A simulated bot's name ends in its true place."""
    return int(row.name.removeprefix("student-"))


def coverage(seats: int, deals: int, leagues: int = 200) -> None:
    rng = np.random.default_rng([seats, deals])
    in_interval, in_range = [], []
    skills = close_skills(rng)
    truth = true_ratings(skills, seats, rng, deals=50_000)
    for _ in range(leagues):
        for row in standings(totals_of(simulate(skills, deals, rng, seats=seats))).bots:
            bot = _number(row)
            in_interval.append(row.low <= truth[bot] <= row.high)
            in_range.append(row.best_rank <= bot + 1 <= row.worst_rank)
    print(
        f"{seats} seats, {deals} deals: the interval holds the skill {np.mean(in_interval):.1%},"
        f" the range holds the rank {np.mean(in_range):.1%}"
    )


def against_sequential(deals: int = 50, leagues: int = 30) -> None:
    rng = np.random.default_rng(0)
    misplaced = {"all at once": [], "sequential": []}
    for _ in range(leagues):
        totals = totals_of(simulate(close_skills(rng), deals, rng))
        games = [(t.seats, t.verdict) for t in totals.games for _ in range(t.games)]
        shuffled = [games[index] for index in rng.permutation(len(games))]
        methods = (standings(totals), sequential(totals, shuffled))
        for errors, ranked in zip(misplaced.values(), methods, strict=True):
            errors.extend(abs(_number(row) - place) for place, row in enumerate(ranked.bots))
    for method, errors in misplaced.items():
        print(f"{method}, {deals} deals: a bot is {np.mean(errors):.2f} places out on average")


def sequential_test(difference: float, runs: int = 1000) -> None:
    rng = random.Random(difference)
    tests = [run_sprt(Sprt(), difference, rng) for _ in range(runs)]
    passed = np.mean([test.decision == "H1" for test in tests])
    median, most = np.percentile([test.deals for test in tests], [50, 99])
    print(f"{difference:+} Elo: passes {passed:.1%}; deals {median:.0f}, 99% within {most:.0f}")


def speed(bots: int, seats: int) -> None:
    rng = np.random.default_rng(0)
    totals = totals_of(simulate(rng.normal(0, 2, bots), 200, rng, seats=seats))
    start = time.process_time()
    plan(range(bots), seats, 200, {})
    planned = time.process_time()
    standings(totals)
    rated = time.process_time()
    print(f"{bots} bots, {seats} seats: plan {planned - start:.2f} s, rate {rated - planned:.2f} s")


def table_command(bots: int, deals: int) -> None:
    """The whole command, start-up included."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        store_tallies(Path(folder), simulate(rng.normal(0, 2, bots), deals, rng))
        for options in ([], ["--bot", "student-00"], ["--cross"]):
            command = ["table", *options]
            before = _children_seconds()
            subprocess.run(
                [sys.executable, "-m", "conquian_arena", *command, "--league", folder],
                stdout=subprocess.DEVNULL,
                check=True,
            )
            seconds = _children_seconds() - before
            print(f"{bots} bots, {deals} deals: {' '.join(command)} {seconds:.2f} s")


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    for seats, deals in [(2, 20), (2, 200), (3, 20), (3, 200), (4, 20), (4, 200)]:
        coverage(seats, deals)
    against_sequential()
    for difference in (0, 10, 20, 50):
        sequential_test(difference)
    for bots, seats in [(30, 2), (30, 4), (300, 2), (300, 4)]:
        speed(bots, seats)
    for deals in (20, 200):
        table_command(300, deals)
