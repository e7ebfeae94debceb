"""How the website copes with large leagues: python benchmarks/website.py [FOLDER [BOTS...]]

Playing all their games would measure the bots, so a few thousand are really played, by bots of
graded skill, and copies of those are stored under fresh ids. The website reads a copy just as it
would a game of its own. Given a FOLDER, the leagues are kept there for the next time.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import combinations
from pathlib import Path
from statistics import quantiles

import psutil
from measuring import CONQUIAN, machine, measure
from readers import follow

from conquian import Rules
from conquian_arena.league.folder import LeagueFolder, is_league
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Program

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from staged_leagues import bot_of, play_deal, store_deals

DEALS = {30: 460, 100: 50, 300: 10}  # for each pairing, by the number of bots
LEVELS, PLAYED_DEALS = 5, 100  # really played, for each pair of levels
RUNS = 40  # that the history holds
BROWSERS, FOLLOWING = 200, 60  # and for how many seconds
MOST_PAGE_BYTES, MOST_PAGE_SECONDS, MOST_USUAL_SECONDS = 1e6, 0.5, 0.3
MOST_SITE_BYTES, MOST_SITE_SECONDS = 40e6, 15

rng = random.Random(0)


@cache
def played(first: int, second: int) -> list:
    bots = [bot_of(care=level / (LEVELS - 1)) for level in (first, second)]
    return [play_deal(Rules.classic(), bots, rng) for _ in range(PLAYED_DEALS)]


def build(folder: Path, bots: int) -> None:
    settings = Settings(Rules.classic(), DEALS[bots])
    with (
        LeagueFolder.create(folder, settings) as league,
        league.store.database.transaction(write=True),
    ):
        names = [f"student_bot_{number:02}" for number in range(1, bots + 1)]
        rng.shuffle(names)
        versions = [league.store.bots.add(name, name, Program(name), "") for name in names]
        for a, b in combinations(range(bots), 2):
            deals = rng.choices(played(a * LEVELS // bots, b * LEVELS // bots), k=DEALS[bots])
            store_deals(league, [versions[a], versions[b]], deals, rng)
        for _ in range(RUNS):
            ranked = enumerate(rng.sample(versions, bots), start=1)
            league.store.history.note_places({bot.id: rank for rank, bot in ranked})


def measure_site(folder: Path) -> bool:
    with tempfile.TemporaryDirectory() as out:
        taken = measure(*CONQUIAN, "site", out, "--league", folder)
        sizes = [file.stat().st_size for file in Path(out).rglob("*") if file.is_file()]
        replays = len(os.listdir(Path(out, "games")))
    print(
        f"  site: {taken.cpu:.1f} s of CPU ({taken.seconds:.1f} s), {replays:,} replays, "
        f"{sum(sizes) / 1e6:.1f} MB, largest page {max(sizes) / 1e3:.0f} kB"
    )
    small = sum(sizes) < MOST_SITE_BYTES and max(sizes) < MOST_PAGE_BYTES
    return small and taken.cpu < MOST_SITE_SECONDS


@contextmanager
def serving(folder: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = [*CONQUIAN, "serve", "--league", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield server.stdout.readline().decode().strip(), psutil.Process(server.pid)
        finally:
            server.terminate()


def store_a_deal(league: LeagueFolder) -> None:
    pair = sorted(rng.sample(league.store.bots.all(), 2), key=lambda bot: bot.id)
    with league.store.database.transaction(write=True):
        store_deals(league, pair, rng.choices(played(0, 0), k=1), rng)


def measure_pages(league: LeagueFolder) -> bool:
    """Each page for the first time, so that no cache has it; then while ratings are redone."""
    game = next(league.store.games.select(skip=league.store.games.count() - 1))
    pages = ["head-to-head.html", "bots/15.html", "bots/16.html?page=999999&only=loss"]
    pages += ["pairings/23-7.html", f"games/{game.id}.html", "history.html", "status.json"]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    within = True
    for changing in (False, True):
        with serving(league.folder) as (address, server):
            opener.open(address + "static/site.css").read()  # waits until it has started
            if changing:
                store_a_deal(league)
            for page in ["index.html", *pages]:
                began, used = time.perf_counter(), sum(server.cpu_times()[:2])
                size = len(opener.open(address + page).read())
                seconds, cpu = time.perf_counter() - began, sum(server.cpu_times()[:2]) - used
                print(
                    f"  {page[:22]:23}{'during a change' if changing else 'at rest':16}"
                    f"{1000 * seconds:5.0f} ms ({1000 * cpu:3.0f} ms of CPU){size / 1e3:6.0f} kB"
                )
                within &= seconds < MOST_PAGE_SECONDS and size < MOST_PAGE_BYTES
    return within


def measure_crowd(league: LeagueFolder) -> bool:
    """Half watch the standings, and most of the others a bot's page. Games keep arriving."""
    bots = len(league.store.bots.all())
    pages = ["index.html"] * (BROWSERS // 2) + ["head-to-head.html"] * (BROWSERS // 20)
    pages += [f"pairings/{bot}-{bot + 1}.html" for bot in range(1, BROWSERS // 20 + 1)]
    pages += [f"bots/{bot % bots + 1}.html" for bot in range(BROWSERS - len(pages))]
    rng.shuffle(pages)
    played(0, 0)
    with serving(league.folder) as (address, server):
        used = sum(server.cpu_times()[:2])
        waits = follow(address, pages, FOLLOWING, lambda: store_a_deal(league))
        cpu = sum(server.cpu_times()[:2]) - used
    everything = waits.polls + waits.pages
    for name, seconds in (("all", everything), ("polls", waits.polls), ("pages", waits.pages)):
        cuts = quantiles(seconds, n=100)
        print(
            f"  {BROWSERS} browsers, {name:6}{len(seconds):6,} requests: median "
            f"{1000 * cuts[49]:.0f} ms, 95% within {1000 * cuts[94]:.0f} ms, "
            f"slowest {1000 * max(seconds):.0f} ms"
        )
    print(f"  {waits.states} states were shown; the server used {cpu / FOLLOWING:.0%} of a core")
    return quantiles(everything, n=100)[94] < MOST_USUAL_SECONDS


def main(home: Path, sizes: list[int]) -> None:
    print(machine())
    within = []
    for bots in sizes:
        if not is_league(folder := home / str(bots)):
            build(folder, bots)
        with LeagueFolder(folder) as league:
            print(f"{bots} bots, {league.store.games.count():,} games")
            within += [measure_site(folder)] if bots <= 100 else []
            within += [measure_pages(league)]
            within += [measure_crowd(league)] if bots == 100 else []
    if not all(within):
        sys.exit("Over a target.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch), [*map(int, sys.argv[2:] or DEALS)])
