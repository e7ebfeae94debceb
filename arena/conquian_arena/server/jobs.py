"""The work that a host does in child processes: how one is started, and the jobs that it runs."""

import ctypes
import json
import logging
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import IO, Any

from conquian_arena.errors import ArenaError, MachineFault, called_from, log
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hosted import HostedFolder
from conquian_arena.reports.words import plain
from conquian_arena.workers.players import Players

TRY_LATER = 75  # an exit status: the machine or the league is at fault, and stderr says how
_TIME_LIMIT = 15 * 60  # seconds, for a job that a visitor waits for
_PR_SET_PDEATHSIG = 1

Process = subprocess.Popen[bytes]


def command(job: str, folder: Path, **arguments: Any) -> list[str]:
    order = {"job": job, "folder": str(folder), "parent": os.getpid(), "arguments": arguments}
    return [sys.executable, "-P", "-m", __name__, json.dumps(order)]


def start(
    command: list[str],
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    stdout: IO[bytes] | int = subprocess.DEVNULL,
) -> Process:
    """Start a job. It dies with the thread that starts it, and Ctrl-C is left to the host."""
    env = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
    return subprocess.Popen(command, stdin=stdin, stdout=stdout, env=env, process_group=0)


def output(job: str, folder: Path, given: bytes = b"", **arguments: Any) -> IO[bytes]:
    """Run a job on the input `given`, and return what it wrote, as a file for you to close."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
        stdin.write(given)
        stdin.seek(0)
        process = start(command(job, folder, **arguments), stdin, stdout)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_TIME_LIMIT)
        process.kill()
        if process.wait():
            raise MachineFault(f"An entrant's {job} could not be made.")
        stdout.seek(0)
        return open(os.dup(stdout.fileno()), "rb")


def _play(folder: Path, sandbox: str, jobs: int | None, cluster: list[str | None] | None) -> None:
    from conquian_arena.reports.history import places_now
    from conquian_arena.server.ladder_runner import LadderRunner
    from conquian_arena.workers.cluster import ClusterAddress

    def note_places(league: LeagueFolder) -> None:
        league.store.history.note_places(places_now(league.store.tallies.totals(recent=True)))

    quit, address = Event(), None
    if cluster:
        address = ClusterAddress.parse(
            str(cluster[0]), *(Path(f) if f else None for f in cluster[1:])
        )
    signal.signal(signal.SIGTERM, lambda *_: quit.set())
    LadderRunner(folder, Players(sandbox, folder), jobs, address, note_places).play(quit)


def _judge(folder: Path, sandbox: str, upload: str) -> None:
    from conquian_arena.server.judging import judge

    with HostedFolder(folder, "organiser") as league, called_from("page"):
        if (found := league.store.uploads.get(upload)) and found.status == "waiting":
            judge(league, Players(sandbox, folder), found)


def _habits(folder: Path, entrant: int) -> None:
    from conquian_arena.course.feedback import FeedbackMaker
    from conquian_arena.course.feedback_pages import feedback_page

    with (
        HostedFolder(folder, "organiser") as league,
        league.store.database.transaction(write=False),
        called_from("page"),
    ):
        # The job is given an id, since an alias could pass to someone else while it waits.
        alias, maker = league.store.entrants.get(entrant).alias, FeedbackMaker(league)
        grade = next(grade for grade in maker.grades if grade.alias == alias)
        sys.stdout.buffer.write(feedback_page(maker.of(grade), hosted=True).encode())


def _export(folder: Path, version: int) -> None:
    from conquian_arena.league.own_games import own_games
    from conquian_arena.records.export import export_line

    with (
        HostedFolder(folder, "organiser") as league,
        league.store.database.transaction(write=False),
    ):
        bot = next(bot for bot in league.store.bots.all() if bot.id == version)
        for game in own_games(league, bot):
            print(export_line(game))


def _games(folder: Path, query: list[Any]) -> None:
    from conquian_arena.reports.listing import Query
    from conquian_arena.server.own_lists import game_list

    with HostedFolder(folder, "public") as league, league.store.database.transaction(write=False):
        json.dump(game_list(league, Query(*query)), sys.stdout)


def _review(folder: Path) -> None:
    from conquian_arena.coach import review_game

    pickle.dump(review_game(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)


def _main(job: str, folder: str, parent: int, arguments: dict[str, Any]) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    if os.getppid() != parent:  # it died before that call
        return
    os.nice(15 if job == "play" else 5)  # pages come first; a bot is not charged for waiting
    try:
        _JOBS[job](Path(folder), **arguments)
    except (ArenaError, OSError) as error:
        print(plain(str(error), lines=True), file=sys.stderr)
        sys.exit(TRY_LATER)


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return plain(record.getMessage())


_JOBS: dict[str, Any] = {
    "play": _play,
    "judge": _judge,
    "habits": _habits,
    "export": _export,
    "games": _games,
    "review": _review,
}

if __name__ == "__main__":
    logging.basicConfig()
    logging.root.handlers[0].setFormatter(_Plain())
    if (order := json.loads(sys.argv[1]))["job"] == "play":
        log.setLevel(logging.INFO)
    _main(**order)
