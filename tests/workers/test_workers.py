"""The pool, in this process, with workers that differ."""

import asyncio
import copy
import logging
import os
import shutil
import signal
import socket
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from command import write_bot
from conquian import Rules
from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.blocks import Block, StrikeCount
from conquian_arena.records.bots import Limits, Program
from conquian_arena.referee.dealing import deal_names
from conquian_arena.referee.dealing import deals as dealt
from conquian_arena.sandbox import choose
from conquian_arena.scheduling.round_robin import RoundRobin
from conquian_arena.scheduling.run import Run
from conquian_arena.workers.cluster import ClusterAddress, connect
from real_cluster import make_league, stored, until

pytest.importorskip("distributed", reason="Dask is not installed: pip install '.[cluster]'")

import dask

from conquian_arena.workers.cluster import pool as pool_module
from conquian_arena.workers.cluster.tasks import agreed_sandbox

pytestmark = pytest.mark.slow


class Runner:
    """Plays leagues, and keeps the last run's reports and its remarks for the user."""

    def __init__(self, address, caplog):
        self.address = address
        self._caplog = caplog

    @contextmanager
    def connected(self, folder, deals=1, sandbox="auto", jobs=None):
        self._caplog.clear()
        self.reports = []
        address = ClusterAddress.parse(self.address, None, None, None)
        with LeagueFolder(folder) as league, league.running():
            run = Run(league, RoundRobin(league.store, league.settings.rules, deals))
            self.pool = connect(address, list(run.bots.values()), league.snapshots, sandbox, jobs)
            reports = self.pool.reports

            def recorded(timeout):
                news = reports(timeout)
                self.reports += [report for _, report in news]
                return news

            self.pool.reports = recorded
            try:
                yield run
            finally:
                self.pool.close()

    def play(self, folder, deals=1, watch=lambda progress: None, **options):
        with self.connected(folder, deals, **options) as run:
            return run.play(self.pool, watch, Event())

    def wait_for_blocks(self, count):
        def have_ended():
            self.pool.reports(0)
            return sum(report.ended for report in self.reports) == count

        until(have_ended)

    def about(self, worker):
        return "\n".join(line for line in self._caplog.messages if f"{worker.address} " in line)

    @property
    def sandboxes(self):
        return {report.sandbox for report in self.reports if report.games}


@pytest.fixture
def runner(cluster, caplog, monkeypatch):
    monkeypatch.setattr(pool_module, "_JOIN_WAIT", 0.2)
    caplog.set_level(logging.INFO, "conquian_arena")
    return Runner(cluster.address, caplog)


def test_unfit_workers_refuse_by_name_and_the_others_play(cluster, runner, tmp_path):
    league = make_league(tmp_path / "league", "greedy", "random", deals=2)
    other = tmp_path / "other" / "conquian_arena-0.0.1.dist-info"
    other.mkdir(parents=True)
    (other / "METADATA").write_text("Name: conquian-arena\nVersion: 0.0.1\n")
    outdated = cluster.worker(PYTHONPATH=other.parent)
    open_to_all = cluster.worker(CONQUIAN_SANDBOX="bubblewrap", PATH=tmp_path / "nothing")

    with pytest.raises(ArenaError, match=r"No worker is left that can play .* No bot was blamed"):
        runner.play(league, 2)
    assert "refuses the work. It has release 0.0.1" in runner.about(outdated)
    assert "refuses the work. Bots cannot be contained" in runner.about(open_to_all)
    assert stored(league) == 0

    trusting = cluster.worker(CONQUIAN_SANDBOX="none")
    assert runner.play(league, 2).games == 4
    assert runner.sandboxes == {choose("auto").name}
    assert runner.play(league, 4, sandbox="none").games == 4
    assert runner.sandboxes == {"none"}
    assert not runner.about(trusting)


def test_a_bot_plays_where_it_can_and_is_suspended_only_if_it_starts_nowhere(
    cluster, runner, tmp_path
):
    extras = tmp_path / "extras" / "site-packages"
    extras.mkdir(parents=True)
    (extras / "rare_package.py").touch()
    (extras.parent / "rare-python").symlink_to(sys.executable)
    path = f"{extras.parent}{os.pathsep}{os.environ['PATH']}"
    importer = write_bot(tmp_path / "importer.py", top="import rare_package")
    command = write_bot(tmp_path / "command" / "player.py").parent
    start = "from conquian._runtime.client import serve\nserve('player.py', int, '', '{}')"
    (command / "start.py").write_text(start)
    (command / "bot.toml").write_text('command = ["rare-python", "start.py"]')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", path)
        patch.syspath_prepend(extras)
        try:
            choose("auto").admit(Program("", command=("rare-python",)))
        except ArenaError:
            pytest.skip("this machine's sandbox cannot contain a bot that runs a command")
        commanded = make_league(tmp_path / "commanded", command, "random", deals=1)
        league = make_league(tmp_path / "league", importer, "random", deals=1)
    twin = shutil.copytree(league, tmp_path / "twin")
    plain = cluster.worker()

    with pytest.raises(ArenaError, match="No worker is left that can play"):
        runner.play(commanded)
    assert "refuses to play command. The bot's command starts with" in runner.about(plain)

    ((bot, why),) = runner.play(twin).suspensions.items()
    assert bot.name == "importer" and "rare_package" in why

    equipped = []

    def join_late(progress):
        if not equipped and "cannot start importer" in runner.about(plain):
            equipped.append(cluster.worker(PATH=path, PYTHONPATH=extras))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool_module, "_JOIN_WAIT", 60.0)
        summary = runner.play(league, 1, join_late, sandbox="none")
    assert (summary.games, summary.forfeits, summary.suspensions) == (2, {}, {})
    assert "keeps its sandbox" in runner.about(plain)
    assert runner.sandboxes == {choose("auto").name}
    assert runner.play(commanded).games == 2


def block_of(run, deals):
    seats = tuple(run.bots.values())
    games = dealt(bytes(32), deal_names(seats), 0, range(deals))
    return Block("run", 1, 0, Rules.classic(), Limits(), seats, (StrikeCount(),) * 2, games)


def league_of_a_witness(folder):
    """A league whose bot, with no sandbox, writes its process id to a file after each game."""
    record = folder / "games over"
    bot = write_bot(folder / "witness.py", "time.sleep(0.01)", top="import os, time")
    with bot.open("a") as file:
        file.write(
            "    def game_over(self, *_):\n"
            f"        with open({str(record)!r}, 'a') as file:\n"
            "            print(os.getpid(), file=file)\n"
        )
    return make_league(folder / "league", bot, "random", deals=1), record


def test_blocks_in_flight_when_closed_capped_and_lost(cluster, runner, tmp_path, monkeypatch):
    league, record = league_of_a_witness(tmp_path)
    worker = cluster.worker(threads=3, CONQUIAN_SANDBOX="none")

    with runner.connected(league, sandbox="none") as run, monkeypatch.context() as patch:
        patch.setattr(pool_module, "_STOP_WAIT", 60.0)
        runner.pool.start(block := block_of(run, 1000))
        until(record.exists)
        last = runner.pool.close()
    assert all(returned is block for returned, _ in last)
    assert 0 < sum(len(report.games) for _, report in last) < 1000

    def blocks_taken(run, size):
        """How many the pool has room for, while the worker is paused."""
        until(lambda: runner.pool.size == size)
        worker.send_signal(signal.SIGSTOP)
        taken = 0
        while runner.pool.has_room:
            runner.pool.start(block_of(run, 1))
            taken += 1
        return taken

    with runner.connected(league, jobs=2) as run:
        assert blocks_taken(run, 2) == 2
        assert not any(report.games for _, report in runner.pool.close())
    worker.send_signal(signal.SIGCONT)
    with runner.connected(league) as run:
        assert blocks_taken(run, 3) == 6
        worker.kill()
        runner.wait_for_blocks(6)
    assert sum(report.lost for report in runner.reports) == 1  # or the run would give up


def test_dask_replays_a_dead_workers_block_and_no_process_sees_a_deal_twice(
    cluster, runner, tmp_path
):
    league, record = league_of_a_witness(tmp_path)
    workers = [cluster.worker(CONQUIAN_SANDBOX="none") for _ in range(2)]

    with runner.connected(league, sandbox="none") as run:
        until(lambda: runner.pool.size == 2)
        runner.pool.start(block_of(run, 3))
        until(lambda: any(worker.offspring() for worker in workers))
        next(worker for worker in workers if worker.offspring()).kill()
        runner.wait_for_blocks(1)
        assert sorted(game.deal for r in runner.reports for game in r.games) == list(range(3))
        assert not any(report.lost for report in runner.reports)

        # The survivor's bot has seen these deals, so the same task again needs a new process.
        before = record.read_text().split()
        runner.pool.start(block_of(run, 3))
        runner.wait_for_blocks(2)
    again = record.read_text().split()[len(before) :]
    assert again and set(again).isdisjoint(before)


def files_in(folder):
    return {
        path.relative_to(folder): (stat.S_IMODE(path.stat().st_mode), path.read_bytes())
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_snapshots_arrive_whole_and_a_damaged_copy_is_replaced(cluster, runner, tmp_path):
    bot = write_bot(tmp_path / "packed" / "bot.py").parent
    (bot / "data").mkdir()
    (bot / "data" / "niño.bin").write_bytes(bytes(range(256)))
    (bot / "script").write_text("#!/bin/sh\n")
    (bot / "empty").touch()
    league = make_league(tmp_path / "league", bot, "random", deals=1)
    with LeagueFolder(league) as opened:
        originals = files_in(opened.snapshots)
    worker = cluster.worker()

    assert runner.play(league, 1).games == 2
    (copies,) = worker.folder.rglob("conquian-snapshots")
    assert files_in(copies) == originals
    (next(copies.iterdir()) / "planted.py").touch()
    with runner.connected(league, 2) as run:
        until(lambda: runner.pool._workers.threads)
        assert files_in(copies) == originals
        shutil.rmtree(copies)  # as when a worker is restarted at the same address
        assert run.play(runner.pool, lambda progress: None, Event()).games == 2
    assert files_in(copies) == originals


def test_it_plays_in_a_threads_event_loop_and_leaves_no_trace(cluster, runner, tmp_path, capfd):
    def surroundings():
        loggers = [logging.getLogger(name) for name in ("", "distributed.client", "tornado")]
        return (
            [(each.level, [*each.filters], [*each.handlers]) for each in loggers],
            copy.deepcopy(dask.config.config),
            signal.getsignal(signal.SIGINT),
        )

    async def notebook_cell():
        return runner.play(league, 1)

    league = make_league(tmp_path / "league", "greedy", "random", deals=1)
    # Dask knows this worker by an address that is not the one that it knows itself by.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    cluster.worker(listen=f"tcp://127.0.0.1:{port}", contact=f"tcp://localhost:{port}")
    before = surroundings()
    with ThreadPoolExecutor() as threads:
        assert threads.submit(asyncio.run, notebook_cell()).result().games == 2
    assert surroundings() == before
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("runners", "workers", "used"),
    [
        ("auto", "auto", "auto"),
        ("none", "none", "none"),
        ("none", "auto", "auto"),
        ("none", "landlock", "landlock"),
        ("auto", "none", "auto"),
        ("auto", "landlock", "landlock"),
        ("landlock", "none", "landlock"),
        ("landlock", "auto", "landlock"),
    ],
)
def test_it_takes_both_ends_to_do_without_a_sandbox(runners, workers, used):
    assert agreed_sandbox(runners, workers) == used


def test_a_worker_refuses_a_back_end_other_than_its_own():
    with pytest.raises(ArenaError, match="is bubblewrap, and the runner asks for landlock"):
        agreed_sandbox("landlock", "bubblewrap")
