"""`make soak-host`: an hour of uploads to a hosted league, with misbehaving bots and kills.

In the first half, the host or one of its jobs is killed about once a minute. The second half is
unbroken, to show its memory. An argument gives another number of minutes.
"""

import os
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from measuring import machine
from soak import FAULTY, MISBEHAVING, SHARE, rightly_judged

from conquian_arena import League
from conquian_arena.league.folder import LeagueFolder

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from hosted_leagues import Visitor, add_settings, bot, host_command, tokens

UPLOAD_EVERY, KILL_EVERY = 15, 60  # seconds, on average


class Entrants:
    """Each sends new versions of one bot, and sometimes a file that must be refused."""

    def __init__(self, league: League, home: Path) -> None:
        self.sources = {"honest": bot(), "decent": bot()}
        for name in (name for name in FAULTY if name in MISBEHAVING["ACTS"]):
            self.sources[name] = (MISBEHAVING["write"](home, name, SHARE) / "bot.py").read_bytes()
        people = [f"Entrant {number}" for number in range(len(self.sources))]
        self.tokens = dict(zip(self.sources, tokens(league, *people), strict=True))
        for person, name in zip(people, self.sources, strict=True):
            league.edit_entrant(person, alias=name)
        self.sent: list[tuple[str, str, str]] = []  # by whom, its id, and the right verdict

    def upload(self, address: str) -> None:
        name, broken = random.choice(list(self.sources)), random.random() < 0.2
        source = self.sources[name] + f"\n# {len(self.sent)}\n{'def' * broken}".encode()
        with Visitor(address, self.tokens[name]) as visitor:
            id = visitor.upload(source).json()["id"]
        self.sent.append((name, id, "refused" if broken else "accepted"))

    def wrong_verdicts(self, address: str) -> list[str]:
        visitors = {name: Visitor(address, token) for name, token in self.tokens.items()}
        found = [(visitors[name].verdict(id), right) for name, id, right in self.sent]
        return [
            f"{verdict} should be {right}" for verdict, right in found if verdict["status"] != right
        ]


def megabytes(host: psutil.Process) -> float:
    """Of the server, and of the oldest job with its workers. That job plays the games."""
    player = min(host.children(), key=psutil.Process.create_time)
    return sum(each.memory_info().rss for each in (host, player, *player.children())) / 1e6


def with_kills(league: League, entrants: Entrants, end: float) -> Counter[str]:
    kills = Counter[str]()
    while time.monotonic() < end:
        with host_command(league.folder) as host:
            while time.monotonic() < end:
                entrants.upload(host.address)
                pause = random.uniform(0, 2 * UPLOAD_EVERY)
                if random.random() > UPLOAD_EVERY / KILL_EVERY:
                    time.sleep(pause)
                    continue
                time.sleep(pause / 10)  # so that the kill often finds a trial going on
                if random.random() < 0.5:
                    break
                with suppress(psutil.Error, IndexError):
                    random.choice(psutil.Process(host.pid).children()).kill()
                    kills["jobs"] += 1
        kills["hosts"] += 1
    return kills


def unbroken(league: League, entrants: Entrants, end: float) -> list[str]:
    sizes = []
    with host_command(league.folder) as host:
        while time.monotonic() < end:
            entrants.upload(host.address)
            time.sleep(UPLOAD_EVERY)
            Visitor(host.address).get("index.html").raise_for_status()
            with suppress(psutil.Error, ValueError):
                sizes.append(megabytes(psutil.Process(host.pid)))
        problems = entrants.wrong_verdicts(host.address)
    quarter = len(sizes) // 4
    before, after = median(sizes[quarter : 2 * quarter]), median(sizes[-quarter:])
    print(
        f"megabytes in the second and last quarters of the unbroken half: {before:.0f}, {after:.0f}"
    )
    if after > 1.2 * before:
        problems.append("memory grew")
    return problems


def soak(home: Path, seconds: float) -> list[str]:
    league = League.create(home / "league", deals=2000, move_time=0.2)
    add_settings(league, "daily_uploads = 1000")
    league.submit("random", "greedy")
    entrants, began = Entrants(league, home), time.monotonic()
    print(f"killed: {dict(with_kills(league, entrants, began + seconds / 2))}")
    problems = unbroken(league, entrants, began + seconds)
    games = forfeits = 0
    with LeagueFolder(league.folder) as opened:
        for game in opened.store.games.select(details=True):
            games, forfeits = games + 1, forfeits + bool(game.forfeit)
            if not rightly_judged(game):
                problems.append(f"game {game.id}, {game.bots}, was wrongly judged: {game.forfeit}")
    print(f"{len(entrants.sent)} uploads, {games:,} games, {forfeits} forfeits")
    return [*problems, *league.verify().problems]


if __name__ == "__main__":
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TMPDIR"] = folder  # for what a kill leaves behind
        found = soak(Path(folder), 60 * float(sys.argv[1] if sys.argv[1:] else 60))
    print("\n".join(found) or "No upload was lost, and no bot was wrongly blamed.")
    sys.exit(bool(found))
