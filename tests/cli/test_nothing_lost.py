"""Runs that are interrupted, stopped, killed or starved of disk end with the right games."""

import os
import re
import resource
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress

import psutil
import pytest

from command import COMMAND, as_json, conquian, exported, write_bot
from conquian_arena.league.folder import LeagueFolder

pytestmark = pytest.mark.slow

DEALS = 70


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A league that has yet to run, and the games of an undisturbed run of it."""
    home = tmp_path_factory.mktemp("original")
    write_bot(home / "unhurried.py", "time.sleep(0.002)", top="import time")
    conquian("init", "--deals", DEALS, "--move-time", 0.3, cwd=home)
    conquian("submit", "unhurried.py", "random", "greedy", cwd=home)
    shutil.copytree(home / "league", home / "undisturbed")
    conquian("run", "--league", "undisturbed", cwd=home)
    return home, exported("--league", "undisturbed", cwd=home)


@pytest.fixture
def home(original, tmp_path):
    shutil.copytree(original[0] / "league", tmp_path / "league")
    return tmp_path


def stored(home):
    with LeagueFolder(home / "league") as league:
        return league.store.games.count()


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def running(home, *arguments, after=1):
    """A run, in a process group of its own as under a shell, once it has stored some more games."""
    before = stored(home)
    command = [*COMMAND, "run", "--jobs", "2", *arguments]
    with psutil.Popen(command, cwd=home, stderr=subprocess.PIPE, text=True, process_group=0) as run:
        try:
            wait_for(lambda: stored(home) >= before + after)
            yield run
        finally:
            if run.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)


def finishes_as_if_undisturbed(home, original):
    conquian("run", cwd=home)
    assert exported(cwd=home) == original[1]
    assert as_json("verify", cwd=home)["problems"] == []


def test_ctrl_c_keeps_the_finished_games_spread_fairly(home, original):
    with running(home, after=130) as run:
        family = run.children(recursive=True)
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait() == 130
        assert run.stderr.read().endswith("To go on: conquian run\n")
    assert all(map(gone, family))
    kept = exported(cwd=home)
    assert 130 <= len(kept) < len(original[1])
    assert all(game in original[1] for game in kept)
    assert len(Counter(frozenset(game["bots"]) for game in kept)) == 3
    finishes_as_if_undisturbed(home, original)


def test_ctrl_c_does_not_wait_for_a_thinking_bot(tmp_path):
    """The bot would think for longer than this test is willing to wait."""
    body = "if self.rng.random() < 0.2 and os.path.exists(SLOW): time.sleep(200)"
    write_bot(tmp_path / "deep.py", body, top=f"import os, time; SLOW = '{tmp_path}/slow'")
    conquian("init", "--move-time", 300, cwd=tmp_path)
    conquian("submit", "deep.py", "random", cwd=tmp_path)
    (tmp_path / "slow").touch()
    with running(tmp_path, "--sandbox", "none", after=0) as run:
        wait_for(lambda: len(run.children(recursive=True)) == 6)
        time.sleep(0.5)
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait(60) == 130
    assert not any(game["forfeit"] for game in exported(cwd=tmp_path))


@pytest.mark.parametrize("sandbox", ["auto", "landlock", "none"])
def test_after_kill_9_no_bot_survives_and_the_run_resumes(sandbox, home, original):
    for kill in (os.kill, os.killpg):
        with running(home, "--sandbox", sandbox) as run:
            family = run.children(recursive=True)
            assert len(family) >= 4
            kill(run.pid, signal.SIGKILL)
            wait_for(lambda family=family: all(map(gone, family)))
    finishes_as_if_undisturbed(home, original)


def test_a_dead_worker_is_replaced_and_nobody_forfeits(home, original):
    with running(home) as run:
        for worker in run.children():
            worker.kill()
        assert run.wait() == 0
    assert exported(cwd=home) == original[1]


@pytest.mark.parametrize("bots_too", [False, True], ids=["ctrl-z", "closed-lid"])
def test_stopping_the_run_for_longer_than_the_clock_costs_no_game(bots_too, home, original):
    with running(home) as run:
        for _ in range(2):
            os.killpg(run.pid, signal.SIGSTOP)
            bots = run.children(recursive=True) if bots_too else []
            for step in (signal.SIGSTOP, signal.SIGCONT):
                for bot in bots:
                    with suppress(psutil.NoSuchProcess):
                        bot.send_signal(step)
                time.sleep(0.8 * (step == signal.SIGSTOP))
            os.killpg(run.pid, signal.SIGCONT)
            time.sleep(0.1)
        assert run.wait() == 0
    assert exported(cwd=home) == original[1]


def test_a_second_run_is_refused_while_table_and_submit_work(home):
    with running(home, "--deals", "100000") as run:
        assert "already playing" in conquian("run", cwd=home, status=1).stderr
        assert as_json("table", cwd=home)["games"] > 0
        conquian("submit", "counter", cwd=home)
        assert run.poll() is None


def test_a_full_disk_is_a_clear_error_and_no_forfeit(home, original):
    """A limit on file size fails a write just as a full disk does, and needs no mount."""
    with running(home) as run:
        size = (home / "league" / "league.db-wal").stat().st_size
        run.rlimit(resource.RLIMIT_FSIZE, (size + 40_000,) * 2)
        family = run.children(recursive=True)
        assert run.wait() == 1
        assert "Free some disk space" in run.stderr.read()
    wait_for(lambda: all(map(gone, family)))
    finishes_as_if_undisturbed(home, original)


def test_a_long_run_says_how_long_it_will_take_and_who_is_slow(home):
    think = "end = time.process_time() + 0.005\nwhile time.process_time() < end: pass"
    conquian("submit", write_bot(home / "thinker.py", think, top="import time"), cwd=home)
    with running(home, "--deals", "100000", after=0) as run:
        forecast = next(line for line in run.stderr if "should take" in line)
        assert re.fullmatch(r"This should take about [\d.]+ (min|h) more.\n", forecast)
        assert run.stderr.readline().startswith("  Slow: thinker, ")
