"""The API works wherever a program calls it from, and keeps out of that program's way."""

import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psutil
import pytest
from jupyter_client.manager import start_new_kernel

from conquian_arena import League, match

pytestmark = pytest.mark.slow

# Python on Windows has none of these.
NO_POSIX = """
    import os, signal, sys
    import psutil, subprocess, uuid  # these choose their code by the system that they run on
    for name in "fcntl termios tty pty resource pwd grp readline syslog pyseccomp".split():
        sys.modules[name] = None
    for name in dir(os):
        if name.startswith(("sched_", "wait", "fork", "O_NO", "sysconf", "killpg", "fch", "getu")):
            if name not in ("waitpid", "waitstatus_to_exitcode"):
                delattr(os, name)
    for name in dir(signal):
        kept = ("SIGINT", "SIGTERM", "SIGABRT", "SIG_DFL", "SIG_IGN")
        if name.startswith(("SIG", "pthread_", "setitimer")) and name not in kept:
            delattr(signal, name)
"""


def script(folder, *parts, input=""):
    (folder / "script.py").write_text("".join(map(textwrap.dedent, parts)))
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=folder, input=input, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def test_a_script_needs_no_main_guard_and_gets_no_output_or_handlers(tmp_path):
    source = """
        import signal
        handlers = [signal.getsignal(number) for number in signal.valid_signals()]
        def unchanged(progress):
            assert handlers == [signal.getsignal(number) for number in signal.valid_signals()]
        from conquian_arena import match
        print("begun")
        result = match("greedy", "random", rules="rummy", players=3, deals=1, progress=unchanged)
        print(result.run.games)
    """
    done = script(tmp_path, source)
    assert (done.stdout, done.stderr) == ("begun\n3\n", "")


def test_threads_play_matches_at_once_and_leave_no_process():
    before = set(psutil.Process().children(recursive=True))
    with ThreadPoolExecutor(2) as threads:
        a, b = threads.map(lambda _: match("greedy", "random", deals=5, seed=1, jobs=1), range(2))
    assert a.to_dict() == b.to_dict()
    assert a.games == 10
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.parametrize("how", ["stop", "interrupt"])
def test_a_run_that_is_stopped_keeps_its_games(how, tmp_path):
    league, stop = League.create(tmp_path / "league", deals=10**6), Event()
    league.submit(lambda view: view.moves[0], name="first")
    league.submit(lambda view: view.moves[-1], name="last")

    def watch(progress):
        if progress.done:
            stop.set() if how == "stop" else os.kill(os.getpid(), signal.SIGINT)

    if how == "stop":
        assert league.run(progress=watch, stop=stop).ending == "stopped"
    else:
        with pytest.raises(KeyboardInterrupt):
            league.run(progress=watch)
    checked = league.verify()
    assert (checked.games > 0, checked.problems) == (True, [])


def test_a_jupyter_kernel_plays_and_displays(tmp_path):
    cell = """
        from conquian import Bot
        from conquian_arena import League, match, tournament
        class Mine(Bot):
            def choose(self, view):
                return view.moves[-1]
        result = match("greedy", "random", deals=3, jobs=1)
        league = League.open(result.folder)
        game = league.replay(league.games()[0].id)
        display(result, tournament([Mine, "greedy"], deals=3), league.games(), game)
        display(game.views(0)[0] if game.views(0) else game.views(1)[0])
    """
    manager, client = start_new_kernel(cwd=tmp_path)
    try:
        messages = []
        reply = client.execute_interactive(textwrap.dedent(cell), output_hook=messages.append)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok", reply["content"]
    assert "stream" not in {message["msg_type"] for message in messages}
    shown = [m["content"]["data"] for m in messages if m["msg_type"] == "display_data"]
    assert [sorted(data) for data in shown] == [["text/html", "text/plain"]] * 5
    assert "Mine" in shown[1]["text/html"]


def test_check_and_match_do_not_load_slow_libraries_that_they_do_not_need(tmp_path):
    source = """
        import sys
        import conquian_arena
        assert not conquian_arena.check("random", rules="classic").faults
        assert "numpy" not in sys.modules
        conquian_arena.match(lambda view: view.moves[0], "random", deals=1)
        assert "chardet" not in sys.modules
    """
    script(tmp_path, source)


def test_a_match_in_process_and_play_need_no_posix_module(tmp_path):
    source = """
        from conquian import Bot, play
        from conquian_arena import League, match
        class Mine(Bot):
            def choose(self, view):
                return view.moves[-1]
        play(Mine, Mine)
        result = match(Mine, "champion", deals=2, progress=True)
        print(League.open(result.folder).verify().to_dict())
        import conquian_arena.play.local_server
        assert "grpc" not in sys.modules
        from conquian_arena.cli.app import run_command
        sys.exit(run_command(["play", "greedy", "--seed", "1"]))
    """
    shown = script(tmp_path, NO_POSIX, source, input="hint\n" + "1\n" * 200).stdout
    assert "{'games': 4, 'snapshots': 2, 'problems': []}" in shown
    assert "The coach would" in shown
    assert "greedy wins" in shown or "is drawn" in shown
