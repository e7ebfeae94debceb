"""A bot is charged for its CPU time and its sleep, and for nothing else."""

import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from blocks import block_of, play, sandbox
from command import write_bot
from conquian_arena.records.bots import Limits
from conquian_arena.records.packing import unpack_times
from conquian_arena.referee.allowance import Allowance
from conquian_arena.workers.process_cache import ProcessCache

BURN = """
    import time

    def burn(seconds):
        end = time.process_time() + seconds
        while time.process_time() < end:
            pass
"""


def kinds(games):
    return {game.forfeit and game.forfeit.kind for game in games}


@pytest.mark.slow
def test_half_the_clock_is_safe_beside_eight_busy_processes(tmp_path):
    bot = write_bot(tmp_path / "half.py", "burn(0.025)", top=BURN)
    busy = "import time\nend = time.monotonic() + 60\nwhile time.monotonic() < end: pass"
    with ExitStack() as stack:
        for _ in range(8):
            hog = stack.enter_context(subprocess.Popen([sys.executable, "-S", "-c", busy]))
            stack.callback(hog.kill)
        games = play(tmp_path, [bot, "random"], 6, limits=Limits(move_time=0.05))
    assert kinds(games) == {None}
    assert min(time for game in games for time in unpack_times(game.times, 2)[0]) > 24_000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("burn(0.04); time.sleep(0.04)", None),
        ("burn(0.15); time.sleep(0.15)", "timeout"),
        ("for _ in range(100): burn(0.001); time.sleep(0.004)", "timeout"),
        ("burn(0.21)", None),
        ("burn(0.27)", "timeout"),
    ],
)
def test_cpu_and_sleep_add_up(body, kind, tmp_path):
    bot = write_bot(tmp_path / "timed.py", body, top=BURN)
    assert kinds(play(tmp_path, [bot, "random"], 1, limits=Limits(move_time=0.2))) == {kind}


def test_time_left_starts_from_the_whole_clock_and_init_is_charged(tmp_path):
    bot = write_bot(tmp_path / "reader.py", "print(self.time_left)", top=BURN)
    with bot.open("a") as file:
        file.write("    def __init__(self):\n        burn(0.1)\n")
    [game] = play(tmp_path, [bot, "random"], 1, limits=Limits(move_time=5))
    first, *later = (float(entry.text) for entry in game.logs[0].prints)
    assert 4 < first <= 4.9 < min(later) <= 5


@pytest.mark.parametrize("move_time", [0.001, 0.02])
def test_a_bot_may_work_until_no_time_is_left(move_time, tmp_path):
    bot = write_bot(tmp_path / "whole.py", "while self.time_left > 0: view.sample(self.rng)")
    assert kinds(play(tmp_path, [bot, "random"], 2, limits=Limits(move_time=move_time))) == {None}


@pytest.mark.slow
def test_a_collection_that_starts_as_time_runs_out_costs_no_game(tmp_path):
    top = """
    import gc, itertools
    calls, tree = itertools.count(), [[[]] for _ in range(800_000)]

    def think(bot):
        while bot.time_left > 0:
            tree.append([[]])
        if next(calls) == 2:
            gc.collect()
    """
    bot = write_bot(tmp_path / "tree.py", "think(self)", top=top)
    [game] = play(tmp_path, [bot, "random"], 1, limits=Limits(move_time=0.01))
    assert game.forfeit is None
    assert max(unpack_times(game.times, 2)[0]) > 35_000  # beyond the margin


def test_the_reserve_for_collections_has_to_be_earned_back():
    allowance, taken = Allowance(move_time=1, memory=0), []
    assert allowance.limit(0) == pytest.approx(1.12)
    for _ in range(20):
        taken.append(allowance.limit(1 << 30))
        allowance.count_reply(taken[-1])
    assert taken == pytest.approx([1.12 + 10.24] + [2 * 1.12] * 19)


def test_slow_decisions_that_share_a_message_cost_no_game(tmp_path):
    """Quick decisions earn it large requests, and then each tenth takes most of a clock."""
    body = "if next(calls) > 20 and next(slow) % 10 == 0: burn(0.03)"
    top = BURN + "    import itertools; calls, slow = itertools.count(), itertools.count()\n"
    bot = write_bot(tmp_path / "bursts.py", body, top=top)
    assert kinds(play(tmp_path, [bot, "random"], 50, limits=Limits(move_time=0.05))) == {None}


def test_a_bot_cannot_think_off_its_turn(tmp_path):
    top = (
        BURN
        + "    import threading\n    threading.Thread(target=burn, args=[5], daemon=True).start()\n"
    )
    bot = write_bot(tmp_path / "ponders.py", top=top)
    with ProcessCache(sandbox(), tmp_path / "bots") as host:
        list(host.play(block_of(tmp_path, [bot, "random"], 1)))
        process = psutil.Process(next(iter(host._kept.values())).process._child.pid)
        while process.status() != psutil.STATUS_STOPPED:
            time.sleep(0.01)
        before = sum(process.cpu_times()[:2])
        time.sleep(0.3)
        paused = sum(process.cpu_times()[:2]) - before
        process.resume()  # the same thread does run once it is let
        while sum(process.cpu_times()[:2]) - before < 0.1:
            time.sleep(0.01)
    assert paused < 0.025


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("", None),
        ("burn(9)", "timeout"),
        ("time.sleep(9)", "timeout"),
        ("for _ in range(900): time.sleep(0.01)", "timeout"),
    ],
)
def test_the_clock_works_with_no_sandbox(body, kind, tmp_path):
    bot = write_bot(tmp_path / "timed.py", body, top=BURN)
    games = play(tmp_path, [bot, "random"], 1, limits=Limits(move_time=0.3), back_end="none")
    assert kinds(games) == {kind}
