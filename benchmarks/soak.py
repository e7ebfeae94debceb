"""`make soak`: 100,000 games with misbehaving bots mixed in, and 20 kills of the runner.

Each such bot acts in a known few of its games. At the end every game must be there once, and be
forfeited exactly if a bot acted in it. Memory and file descriptors must have stayed flat.
"""

import os
import random
import runpy
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from measuring import CONQUIAN, Measured, Sample, machine, measure, only_sample

from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.games import GameRecord

MISBEHAVING: dict[str, Any] = runpy.run_path(
    str(Path(__file__).parents[1] / "tests/misbehaving.py")
)
KINDS = {name: act.kind for name, act in (MISBEHAVING["ACTS"] | MISBEHAVING["WIRE_ACTS"]).items()}
FAULTY = (
    *("raises", "plays-illegally", "calls-os-exit", "segfaults", "spins", "sleeps"),
    *("eats-memory", "prints-a-lot", "floods-threads", "sends-garbage"),
    *("claims-no-memory", "raises-memory-error", "fills-scratch"),
    *("hoards-files", "keeps-files-open"),
)
HONEST = ("random", "greedy")
SHARE = 0.001  # of a faulty bot's games
KILLS, INTERRUPTS = 20, 3


def stop_at_random(home: Path, number: signal.Signals, rng: random.Random) -> float:
    """Start a run and signal it. Return how long its last process outlived the signal."""
    moment = rng.uniform(0.1 if number is signal.SIGKILL else 1.5, 5)
    family: list[psutil.Process] = []
    sent = 0.0

    def watch(runner: psutil.Process, sample: Sample) -> None:
        nonlocal sent
        if not sent and sample.seconds + 0.2 > moment:
            time.sleep(max(0.0, moment - sample.seconds))
            family.extend(runner.children(recursive=True))
            sent = time.monotonic()
            runner.send_signal(number)

    measure(*CONQUIAN, "run", cwd=home, watch=watch, statuses=(130, -signal.SIGKILL))
    while any(map(_alive, family)):
        if time.monotonic() > sent + 10:
            raise SystemExit(f"These outlived the runner: {list(filter(_alive, family))}")
        time.sleep(0.01)
    return time.monotonic() - sent


def _alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def rightly_judged(game: GameRecord) -> bool:
    """Whether the game was forfeited exactly if a bot misbehaved in it.

    In the games where it is due to, a bot misbehaves on its second choice. So it must have
    completed at most one choice, and a bot that forfeited must have completed exactly one.
    """
    assert game.details is not None
    due = [
        KINDS.get(name) if MISBEHAVING["cursed"](seed, SHARE) else None
        for name, seed in zip(game.bots, game.details.seeds, strict=True)
    ]
    choices = [len(times) for times in game.details.times]
    if any(kind and count > 1 for kind, count in zip(due, choices, strict=True)):
        return False
    forfeit = game.forfeit
    return forfeit is None or (forfeit.kind, 1) == (due[forfeit.seat], choices[forfeit.seat])


def flatness(run: Measured) -> list[str]:
    """Compare the second quarter of a long run, by when its caches are warm, with the last."""
    quarter = len(run.samples) // 4
    early, late = run.samples[quarter : 2 * quarter], run.samples[-quarter:]
    problems = []
    for field in ("megabytes", "descriptors"):
        before, after = (median(getattr(s, field) for s in part) for part in (early, late))
        print(f"{field} over an unbroken {run.seconds:.0f} s: {before:.0f}, then {after:.0f}")
        if after > 1.2 * before:
            problems.append(f"{field} grew")
    return problems


def soak(home: Path, wanted: int) -> list[str]:
    bots = len(FAULTY) + len(HONEST)
    deals = -(-wanted // (bots * (bots - 1)))
    measure(*CONQUIAN, "init", "--deals", deals, "--move-time", 0.2, cwd=home)
    faulty = [MISBEHAVING["write"](home, name, SHARE) for name in FAULTY]
    measure(*CONQUIAN, "submit", *faulty, *HONEST, cwd=home)
    rng = random.Random()
    killed = max(stop_at_random(home, signal.SIGKILL, rng) for _ in range(KILLS))
    print(f"{KILLS} kills: every process was gone within {killed:.2f} s")
    stopped = max(stop_at_random(home, signal.SIGINT, rng) for _ in range(INTERRUPTS))
    print(f"{INTERRUPTS} Ctrl-Cs: every process was gone within {stopped:.2f} s")
    problems = flatness(measure(*CONQUIAN, "run", cwd=home, watch=only_sample))

    ids, forfeits = set(), Counter[str]()
    with LeagueFolder(home / "league") as league:
        stored = league.store.games.count()
        for game in league.store.games.select(details=True):
            ids.add(game.id)
            forfeits.update([game.forfeit.kind] if game.forfeit else [])
            if not rightly_judged(game):
                problems.append(f"game {game.id}, {game.bots}, was wrongly judged: {game.forfeit}")
    if not stored == len(ids) == deals * bots * (bots - 1):
        problems.append(f"{stored} games are stored, {len(ids)} of them distinct")
    print(f"{stored:,} games, {forfeits.total()} forfeits: {dict(forfeits)}")
    print(measure(*CONQUIAN, "verify", cwd=home).output, end="")
    return problems


if __name__ == "__main__":
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TMPDIR"] = folder  # for what a kill leaves behind
        found = soak(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 100_000)
    print("\n".join(found) or "No game was lost, doubled or wrongly blamed.")
    sys.exit(bool(found))
