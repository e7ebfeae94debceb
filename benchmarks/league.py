"""`make bench-league`: big leagues on one machine. Name parts to run only those.

`deep` plays a million games, and takes about twenty minutes. The others take a few each.
"""

import shutil
import signal
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import psutil
from measuring import CONQUIAN, Sample, machine, measure, only_sample

from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.blocks import Block, StrikeCount
from conquian_arena.records.totals import seated
from conquian_arena.referee.dealing import deal_names
from conquian_arena.referee.dealing import deals as dealt
from conquian_arena.sandbox import choose
from conquian_arena.scheduling.missing_games import MissingGames
from conquian_arena.workers.process_cache import ProcessCache

BOT = """\
from conquian import Bot

class Player(Bot):
    def choose(self, view):
        sum(range({work}))
        if self.rng.random() < {greed}:
            return max(view.moves, key=lambda move: len(move.meld))
        return self.rng.choice(view.moves)
"""


def write_bots(home: Path, count: int, work: int = 0) -> list[Path]:
    paths = [home / f"bot-{number:03}.py" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_text(BOT.format(work=work, greed=number / count))
    return paths


def timed(*arguments: object, cwd: Path) -> str:
    return f"{median(measure(*CONQUIAN, *arguments, cwd=cwd).seconds for _ in range(3)):.2f} s"


def stored(home: Path) -> int:
    with LeagueFolder(home / "league") as league:
        return league.store.games.count()


def jobs(home: Path) -> None:
    """Two bots that think for about 3 ms. The two settings alternate, five runs each."""
    began = time.process_time()
    sum(range(10**7))
    bots = write_bots(home, 2, work=int(0.003 * 10**7 / (time.process_time() - began)))
    match = *CONQUIAN, "match", *bots, "--deals", 400, "--seed", 1
    turns = [
        [measure(*match, "--jobs", n, "--out", home / f"{turn}-{n}").seconds for n in (1, 2)]
        for turn in range(5)
    ]
    one, two = map(median, zip(*turns, strict=True))
    gains = sorted(alone / together for alone, together in turns)
    print(f"--jobs 1: {one:.1f} s, --jobs 2: {two:.1f} s, ", end="")
    print(f"which is {median(gains):.2f} times as fast ({gains[0]:.2f} to {gains[-1]:.2f})")
    print(f"conquian --help: {timed('--help', cwd=home)}")


def deep(home: Path) -> None:
    """Thirty quick bots, to 500 deals a pairing and then on to a million games."""
    measure(*CONQUIAN, "init", "--deals", 500, cwd=home)
    intake = measure(*CONQUIAN, "submit", *write_bots(home, 30), cwd=home)
    print(f"submitting 30 bots: {intake.seconds:.1f} s")

    def probe(games: int) -> None:
        """A pair of newcomers' 10,000 games, in a copy of the league as it now stands."""
        copy = shutil.copytree(home / "league", home / "copy" / "league").parent
        measure(*CONQUIAN, "retire", *(path.stem for path in home.glob("bot-*.py")), cwd=copy)
        measure(*CONQUIAN, "submit", "random", "greedy", cwd=copy)
        run = measure(*CONQUIAN, "run", "--deals", 5000, cwd=copy, watch=only_sample)
        added = f"{stored(copy) - games:,} games on top of {games:,}"
        print(f"{added}: {run.seconds:.1f} s, {run.megabytes:.0f} MB")
        shutil.rmtree(copy)

    probe(0)
    played = 0
    for deals in (500, 1150):
        run = measure(*CONQUIAN, "run", "--deals", deals, cwd=home, watch=only_sample)
        before, played = played, stored(home)
        games = played - before
        print(
            f"{games:,} games: {run.seconds:.0f} s, {games / run.seconds:,.0f} a second, ", end=""
        )
        print(f"{run.megabytes:.0f} MB, {max(s.bots for s in run.samples)} bot processes at most")
    probe(played)
    size = sum(file.stat().st_size for file in (home / "league").glob("league.db*"))
    print(f"at {played:,} games: {size / played:.0f} bytes a game")
    print(f"table: {timed('table', cwd=home)}; a run with nothing to do: {timed('run', cwd=home)}")
    export = measure(*CONQUIAN, "export", cwd=home, watch=only_sample)
    print(f"export: {export.seconds:.0f} s, {export.megabytes:.0f} MB")


def shallow(home: Path) -> None:
    """A hundred bots at one deal a pairing, where starting processes is most of the work."""
    measure(*CONQUIAN, "init", "--deals", 1, cwd=home)
    measure(*CONQUIAN, "submit", *write_bots(home, 100), cwd=home)
    free = [psutil.virtual_memory().available]

    def watch(runner: psutil.Process, sample: Sample) -> None:
        free.append(psutil.virtual_memory().available)

    run = measure(*CONQUIAN, "run", cwd=home, watch=watch)
    print(f"{stored(home):,} games: {stored(home) / run.cpu:.0f} a CPU-second, ", end="")
    print(f"{max(sample.bots for sample in run.samples)} bot processes at most, ", end="")
    print(f"in {(free[0] - min(free)) / 1e9:.1f} GB of the {free[0] / 1e9:.1f} GB that were free")


def wide(home: Path) -> None:
    """Three hundred bots. Their ratings are worked out from copies of 200 played deals."""
    measure(*CONQUIAN, "init", "--deals", 20, cwd=home)
    measure(*CONQUIAN, "submit", *write_bots(home, 300), cwd=home)
    with LeagueFolder(home / "league") as league:
        began = time.monotonic()
        MissingGames(league.store, league.settings.rules, 20)
        print(f"scheduling 300 bots: {time.monotonic() - began:.1f} s")

    def interrupt(runner: psutil.Process, sample: Sample) -> None:
        if sample.seconds > 20:
            runner.send_signal(signal.SIGINT)

    run = measure(*CONQUIAN, "run", cwd=home, watch=interrupt, statuses=(130, -signal.SIGINT))
    print(f"its first 20 s: {run.megabytes:.0f} MB, ", end="")
    print(f"{max(sample.bots for sample in run.samples)} bot processes at most")
    with LeagueFolder(home / "league") as league:
        fill(league)
    print(f"table of 300 bots: {measure(*CONQUIAN, 'table', cwd=home).seconds:.1f} s")


def fill(league: LeagueFolder) -> None:
    """Give every pairing 20 deals, which are copies of some that one pairing really plays."""
    settings, blocks, games = league.settings, [], []
    missing = MissingGames(league.store, settings.rules, 20)
    with ProcessCache(choose("auto"), league.snapshots) as processes:
        lineup = [missing.playing[bot] for bot in missing.lineups[-1].bots]
        for rotation in (0, 1):
            deals = dealt(league.secret, deal_names(lineup), rotation, range(200))
            seats, strikes = (lineup[rotation], lineup[1 - rotation]), (StrikeCount(),) * 2
            block = Block("", 0, rotation, settings.rules, settings.limits, seats, strikes, deals)
            blocks.append(block)
            games.append(sorted(game for report in processes.play(block) for game in report.games))
    with league.store.database.transaction(write=True):
        run = league.store.runs.begin(settings.limits)
        for lineup in missing.lineups:
            first = lineup.id * 7 % 180
            for block, played in zip(blocks, games, strict=True):
                sitting = tuple(missing.playing[b] for b in seated(lineup.bots, block.rotation))
                copies = [g._replace(deal=i) for i, g in enumerate(played[first : first + 20])]
                there = replace(block, lineup=lineup.id, bots=sitting)
                league.store.results.add(there, copies, "copied", run)


if __name__ == "__main__":
    print(machine())
    parts = {part.__name__: part for part in (jobs, shallow, wide, deep)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
