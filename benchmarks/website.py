"""How the website copes with a large league: python benchmarks/website.py [FOLDER]

The league has 30 bots and about 400,000 classic games. Playing them all would measure the bots, so
a few thousand are really played, by bots of graded skill, and copies of those are stored under
fresh ids. The website reads a copy just as it would a game of its own. Given a FOLDER, the league
is kept there for the next time.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import urllib.request
from itertools import combinations
from pathlib import Path
from statistics import median

import psutil

from conquian import Rules
from conquian_arena.league.folder import League, is_league
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Program

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from command import COMMAND
from staged_leagues import bot_of, play_deal, store_deals

BOTS, DEALS = 30, 460
LEVELS, PLAYED_DEALS = 5, 100  # really played, for each pair of levels
REPEATS = 5
MOST_SECONDS, MOST_MEGABYTES, MOST_MILLISECONDS = 30, 100, 300


def build(folder: Path) -> None:
    rules, rng = Rules.classic(), random.Random(0)
    bots = [bot_of(care=level / (LEVELS - 1)) for level in range(LEVELS)]
    played = {
        (a, b): [play_deal(rules, [bots[a], bots[b]], rng) for _ in range(PLAYED_DEALS)]
        for a in range(LEVELS)
        for b in range(a, LEVELS)
    }
    with League.create(folder, Settings(rules, DEALS)) as league:
        names = [f"student-{number:02}" for number in range(1, BOTS + 1)]
        rng.shuffle(names)
        entrants = [league.store.bots.add(name, name, Program(name), "") for name in names]
        for a, b in combinations(range(BOTS), 2):
            deals = rng.choices(played[a * LEVELS // BOTS, b * LEVELS // BOTS], k=DEALS)
            store_deals(league, [entrants[a], entrants[b]], deals, rng)


def measure_site(folder: Path) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "site")
        began = time.perf_counter()
        command = [*COMMAND, "site", out, "--league", folder]
        subprocess.run(command, check=True, capture_output=True)
        seconds = time.perf_counter() - began
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        files = [file.stat() for file in out.rglob("*")]
        replays = len(os.listdir(out / "games"))
    megabytes = sum(file.st_blocks * 512 for file in files) / 1e6
    print(
        f"site: {seconds:.1f} s ({used.ru_utime + used.ru_stime:.1f} s of CPU), "
        f"{replays:,} replays, {sum(file.st_size for file in files) / 1e6:.0f} MB "
        f"({megabytes:.0f} MB on disk)"
    )
    return seconds < MOST_SECONDS and megabytes < MOST_MEGABYTES


def measure_live(league: League) -> bool:
    """Each page just after the league has changed, as in a run, and then with nothing new."""
    last_game = next(league.store.games.select(skip=league.store.games.count() - 1))
    entrant = league.store.bots.entrants()[0]
    pages = {
        "standings": "index.html",
        "head to head": "head-to-head.html",
        "bot": "bots/15.html",
        "bot, last page": "bots/15.html?page=999999",
        "pairing": "pairings/7-23.html",
        "replay": f"games/{last_game.id}.html",
        "status": "status.json",
    }
    command = [*COMMAND, "serve", "--league", league.folder, "--port", "0"]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    slowest = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            address, process = server.stdout.readline().decode().strip(), psutil.Process(server.pid)

            def fetch(page: str) -> tuple[float, float]:
                began, used = time.perf_counter(), sum(process.cpu_times()[:2])
                opener.open(address + page).read()
                cpu = sum(process.cpu_times()[:2]) - used
                return 1000 * (time.perf_counter() - began), 1000 * cpu

            fetch("status.json")  # waits until it has started
            for name, page in pages.items():
                fresh, again = [], []
                for _ in range(REPEATS):
                    league.store.bots.set_source(entrant, str(time.time()))  # spoils its cache
                    fresh.append(fetch(page))
                    again.append(fetch(page)[0])
                wall, cpu = zip(*fresh, strict=True)
                print(
                    f"{name:15} after a change {median(wall):4.0f} ms ({median(cpu):3.0f} ms of "
                    f"CPU, slowest {max(wall):4.0f} ms), unchanged {median(again):4.0f} ms"
                )
                slowest = max(slowest, *wall)
        finally:
            server.terminate()
    return slowest < MOST_MILLISECONDS


def main(folder: Path) -> None:
    if not is_league(folder):
        build(folder)
    with League(folder) as league:
        print(f"{len(league.store.bots.entrants())} bots, {league.store.games.count():,} games")
        within = [measure_site(folder), measure_live(league)]
    if not all(within):
        sys.exit(f"Over a target: {MOST_SECONDS} s, {MOST_MEGABYTES} MB, {MOST_MILLISECONDS} ms.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(scratch, "league"))
