"""An author's commands where there is no sandbox.

These run on Windows and macOS too, without conftest.py. Linux is made to say that it has none.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import conquian_arena as arena
from command import COMMAND, as_json, conquian, exported, write_bot
from conquian._arena import wire
from conquian_arena.bot_process import stream
from conquian_arena.sandbox import choice
from conquian_arena.workers import own_bots
from no_sandbox import answer_questions

SEEDED = "champion", "counter", "--deals", 4, "--seed", "anywhere", "--out", "run"
SEEDED_DIGEST = "1b1cb0e663b9dada"  # of their moves, in the sandbox on Linux
TOP = "import os, time"
ask_at_the_terminal = own_bots._user_says_yes


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The paths that the user has been asked about, and has called their own."""
    monkeypatch.setattr(choice, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.chdir(tmp_path)
    return answer_questions(monkeypatch, tmp_path / ".home", yes=True)


def digest_of_games(folder):
    games = exported("--league", "run", cwd=folder)
    moves = sorted(json.dumps([game["bots"], game["rounds"]]) for game in games)
    return sha256("".join(moves).encode()).hexdigest()[:16]


def test_the_examples_just_play_and_give_the_sandboxs_games(asked, tmp_path):
    assert as_json("match", *SEEDED, cwd=tmp_path)["sandboxes"] == {"none": 8}
    assert (digest_of_games(tmp_path), asked) == (SEEDED_DIGEST, [])


if sys.platform == "linux":

    def test_those_are_the_sandboxs_games(tmp_path):
        assert "none" not in as_json("match", *SEEDED, cwd=tmp_path)["sandboxes"]
        assert digest_of_games(tmp_path) == SEEDED_DIGEST


def test_a_bot_is_not_started_unless_its_user_owns_to_it(asked, tmp_path, monkeypatch):
    write_bot("theirs.py", top=f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    monkeypatch.setattr(own_bots, "_user_says_yes", ask_at_the_terminal)
    for command in (
        "check theirs.py",
        "match greedy theirs.py",
        "tournament theirs.py greedy",
        "sweep theirs.py --set depth=1,2 --against greedy",
        "play theirs.py",
    ):
        said = conquian(*command.split(), cwd=tmp_path, input="y\n", status=1).stderr
        assert "--sandbox none" in said and "WSL 2" in said
    with pytest.raises(arena.ArenaError, match="sandbox='none'"):
        arena.match("theirs.py", "greedy")
    assert not Path("ran").exists()


@pytest.mark.slow
def test_an_answer_is_remembered_for_its_path_and_reaches_no_league(asked, tmp_path):
    mine = write_bot(tmp_path / "mine.py", top="open('log.txt', 'a').write('loaded')")
    assert arena.match("mine.py", "random", deals=1, jobs=1, out="league").games == 2
    assert arena.League.open("league").verify().problems == []  # its snapshot is as it was
    write_bot(mine)
    conquian("play", mine, cwd=tmp_path, input="quit\n", status=None)
    assert asked == [str(mine.resolve())]
    for command in ("run --deals 2", "collect .", "host --port 0", "match mine random"):
        assert "WSL 2" in conquian(*command.split(), cwd=tmp_path, status=1).stderr
    assert "own bots play here" in " ".join(
        conquian("doctor", cwd=tmp_path, status=1).stdout.split()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "kind"),
    [
        ("while time.process_time() < 30: pass", "timeout"),
        ("time.sleep(30)", "timeout"),
        ("os.abort()", "crash"),
    ],
)
def test_a_fault_is_found_with_its_line_and_debugged(act, kind, asked, tmp_path):
    write_bot("faulty.py", act, top=TOP)
    game = "--deals", 1, "--seed", 1, "--move-time", 0.2
    said = conquian("match", "faulty.py", "random", *game, cwd=tmp_path).stderr
    assert f"({kind} at faulty.py, line 6)" in said
    debug = said.partition("Debug it:  conquian ")[2].splitlines()[0].split()
    done = subprocess.run([*COMMAND, *debug, "--sandbox", "none"], input=b"", capture_output=True)
    assert (done.returncode, b"The fault came back" in done.stdout) == (1, True), done


REFUSED = {
    "open('notes.txt', 'w').close()": "cannot write in its own folder",
    "subprocess.run([sys.executable, '-S', '-c', ''])": "cannot start a process",
    "socket.create_server(('127.0.0.1', 0)).close()": "cannot use the network",
    "open(OUTSIDE).close()": "outside its own folder",
    "open('Data/w.json').close()": "letter case matters",
    r"open('data\\w.json').close()": "Only Windows reads",
}
ALLOWED = (
    "open(os.path.join(os.path.dirname(__file__), 'data', 'w.json')).close()",
    "with tempfile.TemporaryDirectory() as t: open(os.path.join(t, 'a'), 'w').close()",
    r"import asyncio, numpy, platform, re; platform.system(); re.compile(r'\d')",
    "asyncio.run(asyncio.sleep(0))",
)


@pytest.mark.slow
def test_check_warns_of_what_a_sandbox_would_refuse(asked, tmp_path):
    top = [
        "import contextlib, os, socket, subprocess, sys, tempfile",
        f"OUTSIDE = {str(tmp_path / 'weights')!r}",
        *(f"with contextlib.suppress(OSError): {act}" for act in REFUSED),
        *ALLOWED,
    ]
    write_bot("mine/bot.py", top="\n".join(top))
    Path("mine/data").mkdir()
    Path("mine/data/w.json").write_text("[]")
    found = as_json("check", "mine", "--rules", "classic", cwd=tmp_path)
    warnings = [warning for warning in found["warnings"] if "would refuse" in warning]
    assert found["ok"] and len(warnings) == len(REFUSED), found
    for line, (warning, advice) in enumerate(zip(warnings, REFUSED.values()), 4):
        assert f"bot.py, line {line}." in warning and advice in warning


def test_only_the_holder_of_its_key_gets_a_seat_on_a_port(monkeypatch):
    monkeypatch.setattr(stream, "ON_LOOPBACK", True)
    with (
        closing(stream.Stream()) as seat,
        wire.grpc.insecure_channel(seat.address.target) as channel,
    ):
        play = channel.stream_stream(f"/{wire.SERVICE}/{wire.METHOD}")
        seat.send(b"welcome")
        for shown in ((), ((wire.KEY_HEADER, ""),), ((wire.KEY_HEADER, "0" * 32),)):
            assert list(play(iter([b"stranger"]), metadata=shown)) == []
        key = ((wire.KEY_HEADER, seat.address.key),)
        assert list(play(iter([b"bot"]), metadata=key)) == [b"welcome"]
        assert list(play(iter([b"second"]), metadata=key)) == []
        assert list(iter(seat.inbox.get, None)) == [b"bot"]


@pytest.mark.slow
def test_no_bot_outlives_a_command_that_is_killed(asked, tmp_path):
    home = tmp_path / "home"
    note = f"open({str(home)!r}, 'w').write(f'{{os.getpid()}} {{os.getcwd()}}'); time.sleep(60)"
    write_bot("slow.py", top=f"{TOP}\n{note}")
    command = [*COMMAND, "check", "slow.py", "--sandbox", "none", "--start-time", "60"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as check:
        until(lambda: home.exists() and home.read_text())
        pid, folder = home.read_text().split(" ", 1)
        bot = psutil.Process(int(pid))
        bot.suspend()  # as it is off its turn
        check.kill()
    until(lambda: not os.path.exists(folder))
    until(lambda: not bot.is_running() or bot.status() == psutil.STATUS_ZOMBIE)


def test_a_pipe_gets_any_name_in_utf_8(asked, tmp_path):
    assert "Wrote łódź.py" in conquian("new", "łódź", cwd=tmp_path, spawn=True).stdout


def until(condition):
    deadline = time.monotonic() + 50
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
