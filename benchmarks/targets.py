"""The figures that have targets. Each uses only public commands, so any release can be measured.

Where a league is needed, the earliest of the releases makes it, and each measures a copy.
"""

import json
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil
from measuring import Measured, cpu_seconds, fetch, measure, serving, started
from staging import age_league, write_bots

HERE = Path(__file__).parent
IN_PROCESS = """
import sys, conquian_arena, conquian_bots.random as bots
conquian_arena.match(bots.Random, bots.Random, deals=5000, out=sys.argv[1])
"""

Figures = dict[str, float]
Measure = Callable[[str], Figures]  # it is given a Python


class Setup(NamedTuple):
    home: Path
    pythons: list[str]  # the newest first
    peers: str | None
    turns: int
    seconds: float  # for which memory is watched

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.home))

    def league(self, *bots: object, deals: int = 20) -> Path:
        home = self.folder()
        conquian(self.pythons[-1], "init", "--deals", deals, cwd=home)
        conquian(self.pythons[-1], "submit", *bots, cwd=home)
        return home

    def copy(self, home: Path, python: str) -> Path:
        """Its league has been opened once, so no upgrade is timed."""
        copied = shutil.copytree(home, self.folder(), dirs_exist_ok=True)
        conquian(python, "entrants", cwd=copied)
        return copied


def command(python: str, *arguments: object) -> list[object]:
    return [python, "-P", "-m", "conquian_arena", *arguments]


def conquian(python: str, *arguments: object, cwd: Path | None = None) -> Measured:
    return measure(*command(python, *arguments), cwd=cwd)


def stored(league: Path, total: str) -> int:
    with closing(sqlite3.connect(league / "league.db")) as db:
        return db.execute(f"SELECT {total}").fetchone()[0]


def decisions(league: Path) -> int:
    assert not stored(league, "count(kind) FROM games"), "a bot forfeited"
    return stored(league, "sum(decisions) FROM versions")


def games(league: Path) -> float:
    return stored(league, "total(games) FROM lineups")


def sandboxed(setup: Setup) -> Measure:
    """The peers play gin rummy, their nearest game, in one process."""
    peers = {}
    for name, kit, count in (("OpenSpiel", "openspiel", 1500), ("RLCard", "rlcard", 600)):
        if setup.peers:
            runs = [measure(setup.peers, HERE / "peers.py", kit, count) for _ in range(setup.turns)]
            peers[name] = median(int(run.output.split()[-1]) / run.cpu for run in runs)

    def figures(python: str) -> Figures:
        out = setup.folder()
        run = conquian(python, "match", "random", "random", "--deals", 10_000, "--out", out)
        assert not stored(out, "count(*) FROM sandbox_tallies WHERE sandbox = 'none'")
        rate = decisions(out) / run.cpu
        ratios = {f"÷ {name}'s {peer:,.0f}": rate / peer for name, peer in peers.items()}
        return {"A sandboxed match, decisions a second": rate, **ratios}

    return figures


def in_process(setup: Setup) -> Measure:
    def figures(python: str) -> Figures:
        out = setup.folder()
        run = measure(python, "-P", "-c", IN_PROCESS, out)
        return {"A match in process, decisions a second": decisions(out) / run.cpu}

    return figures


def league(bots: int, setup: Setup) -> Measure:
    entered = setup.league(*write_bots(setup.folder(), bots))

    def figures(python: str) -> Figures:
        home = setup.copy(entered, python)
        run = conquian(python, "run", cwd=home)
        return {f"{bots} quick bots at 20 deals, games a second": games(home / "league") / run.cpu}

    return figures


def start_up(setup: Setup) -> Measure:
    def figures(python: str) -> Figures:
        run = partial(conquian, python, cwd=setup.folder())
        run("new", "mybot")
        return {
            "`match` of one deal, s": median(
                run("match", "mybot.py", "greedy", "--deals", 1).cpu for _ in range(3)
            ),
            "`check`, s": median(run("check", "mybot.py").cpu for _ in range(3)),
        }

    return figures


def verifying(setup: Setup) -> Measure:
    played = setup.league("random", "greedy", deals=20_000)
    conquian(setup.pythons[-1], "run", cwd=played)

    def figures(python: str) -> Figures:
        home = setup.copy(played, python)
        run = conquian(python, "verify", cwd=home)
        return {
            "`verify` of 40,000 games, µs a game": 1e6 * run.cpu / games(home / "league"),
            "Its cores in use": run.cpu / run.seconds,
        }

    return figures


def playouts(setup: Setup) -> Measure:
    return lambda python: json.loads(measure(python, HERE / "search.py").output)


def old_host(setup: Setup) -> Measure:
    """Only the server is counted. The process that plays the games has none to play."""
    aged = setup.league("random")
    age_league(aged / "league", bots=60, versions=50)

    def figures(python: str) -> Figures:
        home = setup.copy(aged, python)
        with serving(*command(python, "host", "--port", 0), cwd=home) as (address, server):
            fetch(address + "index.html")
            start, stamp = cpu_seconds(server), _stamp(address)
            os.utime(home / "league" / "league.toml")
            while _stamp(address) == stamp:
                time.sleep(0.5)
            fetch(address + "bots/2.html")
            status = Path(f"/proc/{server.pid}/status").read_text()
            return {
                "A host of 60 bots with 50 versions each: its start, s": start,
                "A refresh and a bot's page, s": cpu_seconds(server) - start,
                "Its most memory, MB": int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6,
            }

    return figures


def _stamp(address: str) -> str:
    return json.loads(fetch(address + "status.json"))["stamp"]


def memory(name: str, setup: Setup) -> Measure:
    """Of `run` or `host` and all their processes but the bots', while they play without end."""
    entered = setup.league("random", "greedy", *write_bots(setup.folder(), 2), deals=1_000_000)

    @contextmanager
    def playing(python: str, home: Path) -> Iterator[tuple[str | None, psutil.Popen]]:
        if name == "host":
            with serving(*command(python, "host", "--port", 0), cwd=home) as host:
                yield host
        else:
            with started(*command(python, "run"), cwd=home) as runner:
                yield None, runner

    def figures(python: str) -> Figures:
        home, samples = setup.copy(entered, python), []
        with playing(python, home) as (address, process):
            while process.poll() is None and not games(home / "league"):
                time.sleep(0.5)
            end = time.monotonic() + setup.seconds
            while time.monotonic() < end:
                time.sleep(0.5)
                for page in ("index.html", "bots/1.html") if address else ():
                    fetch(address + page)
                with suppress(psutil.NoSuchProcess):
                    samples.append(_megabytes(process, depth=2 if address else 1))
        fifth = max(1, len(samples) // 5)
        return {
            f"`{name}` for {setup.seconds:,.0f} s, games": games(home / "league"),
            "Its memory in the second fifth of that, MB": median(samples[fifth : 2 * fifth]),
            "And in the last fifth, MB": median(samples[-fifth:]),
        }

    return figures


def _megabytes(process: psutil.Process, depth: int) -> float:
    below = sum(_megabytes(child, depth - 1) for child in process.children()) if depth else 0
    return process.memory_info().rss / 1e6 + below


ROWS: dict[str, Callable[[Setup], Measure]] = {
    "sandboxed": sandboxed,
    "in-process": in_process,
    "league-24": partial(league, 24),
    "league-40": partial(league, 40),
    "start-up": start_up,
    "verifying": verifying,
    "playouts": playouts,
    "old-host": old_host,
    "run-memory": partial(memory, "run"),
    "host-memory": partial(memory, "host"),
}


def table(setup: Setup, chosen: Collection[str]) -> Iterator[list[str]]:
    """The releases take turns, so that a change in the machine's load falls on both."""
    for name in (name for name in ROWS if name in chosen):
        figures = ROWS[name](setup)
        turns = [[figures(python) for python in setup.pythons] for _ in range(setup.turns)]
        for label in turns[0][0]:
            values = [median(each[label] for each in side) for side in zip(*turns, strict=True)]
            values += [values[0] / other for other in values[1:]]
            yield [label, *(f"{value:,.{0 if value >= 20 else 2}f}" for value in values)]
