"""The crew, in this process, with workers that differ."""

import os
import shutil
import signal
import sys
from contextlib import contextmanager
from threading import Event

import pytest

from command import write_bot
from conquian import Rules
from conquian_arena.errors import ArenaError
from conquian_arena.hosting.sandbox import choose
from conquian_arena.league.folder import League
from conquian_arena.league.intake import digest_of
from conquian_arena.league.run import Run
from conquian_arena.records.bots import Limits, Program
from conquian_arena.records.work import Block, Conduct
from conquian_arena.referee.dealing import tickets
from real_cluster import make_league, stored, until

pytest.importorskip("distributed", reason="Dask is not installed: pip install '.[cluster]'")

from conquian_arena.hosting.cluster import crew as crew_module
from conquian_arena.hosting.cluster.parcels import Shelf
from conquian_arena.hosting.cluster.scheduler import Scheduler
from conquian_arena.hosting.cluster.station import sandbox_for


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(crew_module, "_GRACE", 1.0)


class Runner:
    """Plays a league, and keeps what the user is told and the reports that came."""

    def __init__(self, cluster, folder):
        self._scheduler = Scheduler.parse(cluster.address, None, None, None)
        self._folder = folder

    @contextmanager
    def connected(self, deals, sandbox="auto", jobs=None):
        self.told, self.reports = [], []
        with League(self._folder) as league, league.running():
            run = Run(league, deals)
            shelf = Shelf(league.snapshots, digest_of)
            self.crew = crew_module.ClusterCrew(
                self._scheduler, run.bots, shelf, sandbox, jobs, self.told.append
            )
            reports = self.crew.reports

            def recorded(timeout):
                news = reports(timeout)
                self.reports += [report for _, report in news]
                return news

            self.crew.reports = recorded
            yield run

    def play(self, deals, watch=lambda progress: None, **options):
        with self.connected(deals, **options) as run:
            run.play(self.crew, watch, Event())
        return run.summary

    def about(self, worker):
        return "\n".join(line for line in self.told if f"{worker.address} " in line)

    @property
    def sandboxes(self):
        return {report.sandbox for report in self.reports if report.games}


def test_unfit_workers_refuse_by_name_and_the_others_play(cluster, tmp_path):
    league = make_league(tmp_path / "league", "greedy", "random", deals=2)
    other = tmp_path / "other" / "conquian_arena-0.0.1.dist-info"
    other.mkdir(parents=True)
    (other / "METADATA").write_text("Name: conquian-arena\nVersion: 0.0.1\n")
    cluster.scheduler()
    outdated = cluster.worker(PYTHONPATH=other.parent)
    open_to_all = cluster.worker(CONQUIAN_SANDBOX="bubblewrap", PATH=tmp_path / "nothing")
    runner = Runner(cluster, league)

    with pytest.raises(ArenaError, match=r"No worker is left that can play .* No bot was blamed"):
        runner.play(2)
    assert "refuses the work. It has release 0.0.1" in runner.about(outdated)
    assert "refuses the work. Bots cannot be contained" in runner.about(open_to_all)
    assert stored(league) == 0

    trusting = cluster.worker(CONQUIAN_SANDBOX="none")
    assert runner.play(2).games == 4
    assert runner.sandboxes == {choose("auto").name}
    assert runner.play(4, sandbox="none").games == 4
    assert runner.sandboxes == {"none"}
    assert not runner.about(trusting)


def test_a_bot_plays_where_it_can_and_is_suspended_only_if_it_starts_nowhere(cluster, tmp_path):
    extras = tmp_path / "extras" / "site-packages"
    extras.mkdir(parents=True)
    (extras / "rare_package.py").touch()
    (extras.parent / "rare-python").symlink_to(sys.executable)
    path = f"{extras.parent}{os.pathsep}{os.environ['PATH']}"
    importer = write_bot(tmp_path / "importer.py", top="import rare_package")
    command = write_bot(tmp_path / "command" / "player.py").parent
    (command / "start.py").write_text("from conquian.client import serve\nserve('player.py', int)")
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
    cluster.scheduler()
    plain = cluster.worker()

    runner = Runner(cluster, commanded)
    with pytest.raises(ArenaError, match="No worker is left that can play"):
        runner.play(1)
    assert "refuses to play command. The bot's command starts with" in runner.about(plain)

    ((entrant, why),) = Runner(cluster, twin).play(1).suspensions.items()
    assert entrant.name == "importer" and "rare_package" in why

    runner = Runner(cluster, league)
    equipped = []

    def join_late(progress):
        if not equipped and "cannot start importer" in runner.about(plain):
            equipped.append(cluster.worker(PATH=path, PYTHONPATH=extras))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(crew_module, "_GRACE", 60.0)
        summary = runner.play(1, join_late, sandbox="none")
    assert (summary.games, summary.forfeits, summary.suspensions) == (2, {}, {})
    assert "keeps its sandbox" in runner.about(plain)
    assert runner.sandboxes == {choose("auto").name}
    assert Runner(cluster, commanded).play(1).games == 2


def block_of(run, deals):
    seats = tuple(run.bots)
    games = tickets(bytes(32), seats, 0, range(deals))
    return Block("run", 1, 0, Rules.classic(), Limits(), seats, (Conduct(),) * 2, games)


def test_blocks_in_flight_when_closed_capped_and_lost(cluster, tmp_path, monkeypatch):
    sign = tmp_path / "a game is over"
    bot = write_bot(tmp_path / "signaller.py", "time.sleep(0.01)", top="import time")
    with bot.open("a") as file:
        file.write(f"    def game_over(self, *_):\n        open({str(sign)!r}, 'w').close()\n")
    league = make_league(tmp_path / "league", bot, "random", deals=1)
    cluster.scheduler()
    worker = cluster.worker(threads=3, CONQUIAN_SANDBOX="none")
    runner = Runner(cluster, league)

    with runner.connected(1, sandbox="none") as run, monkeypatch.context() as patch:
        patch.setattr(crew_module, "_PARTING", 60.0)
        runner.crew.start(block := block_of(run, 1000))
        until(lambda: runner.crew.reports(0.1) or sign.exists())
        last = runner.crew.close()
    assert all(returned is block for returned, _ in last)
    assert 0 < sum(len(report.games) for _, report in last) < 1000

    def blocks_taken(run, size):
        """The crew's fill, handed out while the worker is paused."""
        until(lambda: runner.crew.reports(0.1) or runner.crew.size == size)
        worker.send_signal(signal.SIGSTOP)
        taken = 0
        while runner.crew.has_room:
            runner.crew.start(block_of(run, 1))
            taken += 1
        return taken

    with runner.connected(1, jobs=2) as run:
        assert blocks_taken(run, 2) == 2
        assert not any(report.games for _, report in runner.crew.close())
    worker.send_signal(signal.SIGCONT)
    with runner.connected(1) as run:
        assert blocks_taken(run, 3) == 6
        worker.kill()
        until(lambda: runner.crew.reports(0.1))
        runner.crew.close()
    assert [report.ended for report in runner.reports] == [True] * 6
    assert sum(report.lost for report in runner.reports) == 1  # or the run would give up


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
    assert sandbox_for(runners, workers) == used


def test_a_worker_refuses_a_back_end_other_than_its_own():
    with pytest.raises(ArenaError, match="is bubblewrap, and the runner asks for landlock"):
        sandbox_for("landlock", "bubblewrap")
