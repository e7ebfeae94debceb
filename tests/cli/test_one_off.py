"""`tournament` and `match`, and what they say of bad input."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from command import COMMAND, as_json, conquian, exported, write_bot
from conquian import Rules
from conquian_arena.league import recent
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.lookup import locate
from conquian_arena.league.settings import Settings

TWO = "from conquian import Bot\nclass A(Bot):\n  choose = min\nclass B(Bot):\n  choose = max\n"


@pytest.mark.parametrize(
    ("source", "says"),
    [
        (None, "no such file"),
        ("def broken(:\n", "line 1"),
        ("import no_such_package\n", "-m pip install no_such_package"),
        ("x = 1\n", "no subclass of conquian.Bot"),
        (TWO, "2 bots: A, B"),
    ],
)
def test_a_bad_bot_gets_one_message_and_leaves_nothing(source, says, tmp_path):
    if source:
        (tmp_path / "bad.py").write_text(source)
    done = conquian("match", "bad.py", "random", "--out", "out", cwd=tmp_path, status=1)
    assert says in done.stderr
    assert done.stderr.startswith("Error: bad.py: ")
    assert not done.stdout
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        ("tournament random", 2, "at least 2 bots"),
        ("tournament random greedy --rules rummy --players 3", 2, "at least 3 bots"),
        ("tournament --rules classic --players 3", 2, "classic rules are for two players"),
        ("tournament --rules gin", 2, "classic or rummy"),
        ("init --rules rummy --pickup all", 2, "pair, any or second"),
        ("init --rules classic --target 50", 2, "needs rummy"),
        ("init --move-time soon", 2, "--move-time"),
        ("new mybot --language x", 2, "'--language': 'x' is not one of 'python', 'javascript'"),
        ("init --league .", 1, "new or empty folder"),
        ("match random greedy counter", 2, "conquian tournament"),
        ("table", 1, "conquian init"),
        ("submit random --league notes.txt", 1, "no league"),
    ],
)
def test_bad_arguments(arguments, status, says, tmp_path):
    (tmp_path / "notes.txt").touch()
    no_recent_runs = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    done = conquian(*arguments.split(), cwd=tmp_path, status=status, env=no_recent_runs)
    assert says in done.stderr
    assert os.listdir(tmp_path) == ["notes.txt"]


def test_a_league_of_one_cannot_run(tmp_path):
    conquian("init", cwd=tmp_path)
    conquian("submit", "random", cwd=tmp_path)
    assert "at least 2 bots" in conquian("run", cwd=tmp_path, status=1).stderr
    assert as_json("table", cwd=tmp_path)["games"] == 0


@pytest.mark.slow
def test_a_bots_code_never_runs_outside_the_sandbox(tmp_path):
    mark = tmp_path / "mark"
    top = f"try: open({str(mark)!r}, 'w')\nexcept OSError: pass"
    write_bot(tmp_path / "random.py", top=top)  # in the current folder, under a stdlib name
    conquian("match", "random.py", "greedy", "--deals", 1, cwd=tmp_path)
    assert not mark.exists()
    conquian("match", "random.py", "greedy", "--deals", 1, "--sandbox", "none", cwd=tmp_path)
    assert mark.exists()


def test_a_forfeit_is_reported_as_text_with_its_place_and_next_steps(tmp_path):
    write_bot(tmp_path / "my bot.py", r"raise ValueError('\x1b[2J[red]\nplain')")
    said = conquian("match", "my bot.py", "greedy", "--deals", 3, cwd=tmp_path).stderr
    assert r"ValueError: \x1b[2J[red]\nplain" in said
    assert "(exception at my bot.py, line 6)" in said
    [id] = re.findall(r"conquian debug (\w+) 'my bot.py'", said)
    assert locate(id, None, None).game.forfeit.kind == "exception"


@pytest.mark.slow
def test_a_bot_can_meet_itself_and_a_namesake(tmp_path):
    write_bot(tmp_path / "old" / "mine.py", "return view.moves[0]")
    write_bot(tmp_path / "mine.py")
    itself = as_json("match", "mine.py", "mine.py", "--deals", 20, cwd=tmp_path)
    assert itself["wins"] == itself["losses"] > 0
    better = as_json("match", "mine.py", "old/mine.py", "--deals", 20, cwd=tmp_path)
    assert better["wins"] > better["losses"] == 0


@pytest.mark.slow
def test_an_edited_file_meets_the_same_cards_from_the_same_seed(tmp_path):
    packs = []
    for out, body in (("a", ""), ("b", "return view.moves[0]")):
        write_bot(tmp_path / "mine.py", body)
        conquian(
            "match", "mine.py", "random", "--deals", 3, "--seed", 1, "--out", out, cwd=tmp_path
        )
        packs.append(
            [game["rounds"][0]["pack"] for game in exported("--league", out, cwd=tmp_path)]
        )
    assert packs[0] == packs[1]


@pytest.mark.slow
@pytest.mark.parametrize(("bots", "decision"), [("greedy random", "H1"), ("random greedy", "H0")])
def test_the_sequential_test_stops_at_the_same_deal_for_any_jobs(bots, decision, tmp_path):
    results = [
        as_json("match", *bots.split(), "--sprt", "--seed", 1, "--jobs", jobs, cwd=tmp_path)
        for jobs in (1, 2)
    ]
    assert results[0] == results[1]
    assert results[0]["sprt"]["decision"] == decision
    assert results[0]["games"] == 2 * results[0]["deals"] < 1000


@pytest.mark.slow
def test_a_match_of_three_fills_the_spare_seat(tmp_path):
    rules = "--rules", "rummy", "--players", 3, "--max-rounds", 1
    conquian("match", "counter", "random", *rules, "--deals", 2, "--out", "league", cwd=tmp_path)
    seated = [sorted(game["bots"]) for game in exported(cwd=tmp_path)]
    assert seated == [["counter", "greedy", "random"]] * 6


@pytest.mark.slow
@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_bar_and_no_colour_if_it_asks(no_color, tmp_path):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm-256color", "NO_COLOR": no_color, "COLUMNS": "80"}
    command = [*COMMAND, "tournament", "--deals", "30"]
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0
    assert re.search(rb"of 180 games, [\d,.]+ a second", shown)
    assert bool(re.search(rb"\x1b\[(\d;)?3\d", shown)) != bool(no_color)


def test_old_runs_are_pruned_but_not_one_in_progress(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(recent, "KEPT_RUNS", 2)
    folders = [recent.new_run_folder() for _ in range(5)]
    for folder in folders:
        with LeagueFolder.create(folder, Settings(Rules.classic(), 1)):
            pass
    with LeagueFolder(folders[0]) as busy, busy.running():
        recent.prune()
    assert recent.recent_runs() == [folders[4], folders[3], folders[0]]


def test_a_closed_stdout_is_no_traceback(tmp_path):
    done = subprocess.run(
        ["sh", "-c", '"$@" >&-', "sh", *COMMAND, "init"], cwd=tmp_path, check=False
    )
    assert done.returncode == 0
