"""A league from `init` to `verify`, through the real command."""

import csv
import io
import json
import runpy
import shutil
import sqlite3
import stat
from collections import Counter
from contextlib import closing
from itertools import combinations

import pytest

from command import as_json, conquian, exported, write_bot
from conquian import Rules, play
from conquian_bots.counter import Counter as CounterBot
from conquian_bots.random import Random

BEGINNER = (
    "return view.moves[(random.randrange(9) + hash('x') + len(set(view.hand))) % len(view.moves)]"
)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    home = tmp_path_factory.mktemp("played")
    write_bot(home / "mybot.py", "print('\\x1b[31m[bold]hello')")
    conquian("init", "--deals", 30, cwd=home)
    conquian("submit", "mybot.py", "random", "counter", cwd=home)
    conquian("run", cwd=home)
    return home


@pytest.fixture
def home(played, tmp_path):
    """A copy, which also shows that a league can be moved."""
    return shutil.copytree(played, tmp_path / "a copy?#%")


def sql(home, statement):
    with closing(sqlite3.connect(home / "league" / "league.db")) as database, database:
        return database.execute(statement).fetchall()


def test_the_table_in_every_format(played):
    table = as_json("table", cwd=played)
    assert table["games"] == 180
    assert [(bot["rank"], bot["name"]) for bot in table["bots"]] == [
        (1, "counter"),
        (2, "mybot"),
        (3, "random"),
    ]
    wins = Counter(g["bots"][g["winner"]] for g in exported(cwd=played) if g["winner"] is not None)
    for bot in table["bots"]:
        assert bot["wins"] + bot["draws"] + bot["losses"] == bot["games"] == 120
        assert (bot["wins"], bot["forfeits"], bot["version"]) == (wins[bot["name"]], 0, 1)
    rows = csv.DictReader(io.StringIO(conquian("table", "--format", "csv", cwd=played).stdout))
    assert [float(row["mu"]) for row in rows] == [bot["mu"] for bot in table["bots"]]
    for view in ([], ["--cross"], ["--bot", "MyBot"], ["--sequential"]):
        text = conquian("table", *view, cwd=played).stdout
        assert "counter" in text
        assert max(map(len, text.splitlines())) <= 80


def test_an_export_has_every_deal_from_both_seats_and_nothing_private(played):
    games = exported(cwd=played)
    assert list(games[0]) == [
        "id",
        "deal",
        "rules",
        "bots",
        "versions",
        "rounds",
        "winner",
        "forfeit",
    ]
    assert len({game["id"] for game in games}) == 2 * len({game["deal"] for game in games}) == 180
    for one, other in zip(games[::2], games[1::2]):
        assert (one["deal"], one["bots"]) == (other["deal"], other["bots"][::-1])
        assert one["rounds"][0]["pack"] == other["rounds"][0]["pack"]
    secret = played / "league" / "secret"
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert secret.read_text().strip() not in conquian("export", "--details", cwd=played).stdout
    assert bytes.fromhex(secret.read_text()) not in (played / "league" / "league.db").read_bytes()
    assert sql(played, "PRAGMA journal_mode") == [("wal",)]


def test_an_entrants_export_holds_its_own_seeds_and_logs_alone(played):
    games = exported("--bot", "random", "--details", cwd=played)
    assert len(games) == 120
    for game in games:
        own = [name == "random" for name in game["bots"]]
        assert [seed is not None for seed in game["seeds"]] == own
        assert [log is not None for log in game["logs"]] == own
        assert game["sandbox"] in ("bubblewrap", "landlock")
    assert "hello" not in json.dumps(games)
    assert "hello" in json.dumps(exported("--bot", "mybot", "--details", cwd=played))


@pytest.mark.slow
def test_a_run_plays_only_what_is_missing(home):
    before = exported(cwd=home)
    assert "Nothing to play" in conquian("run", cwd=home).stderr
    conquian("submit", "greedy", cwd=home)
    assert "Played 180 games" in conquian("run", cwd=home).stderr
    after = exported(cwd=home)
    assert after[:180] == before
    assert all("greedy" in game["bots"] for game in after[180:])
    assert "Played 120 games" in conquian("run", "--deals", 40, cwd=home).stderr
    assert "deals = 40" in (home / "league" / "league.toml").read_text()
    assert as_json("verify", cwd=home) == {"games": 480, "snapshots": 4, "problems": []}


@pytest.mark.slow
def test_versions(home):
    def submit(*arguments, status=0):
        [entry] = as_json("submit", *arguments, cwd=home, status=status)["entries"]
        return entry["status"], entry["version"]

    def ranked(*flags):
        return {(b["name"], b["version"]) for b in as_json("table", *flags, cwd=home)["bots"]}

    first = (home / "mybot.py").read_text()
    assert submit("mybot.py") == ("unchanged", 1)
    write_bot(home / "mybot.py", "1 / 0")
    assert submit("mybot.py", status=1) == ("refused", None)
    assert len(list((home / "league" / "bots").iterdir())) == 3
    write_bot(home / "elsewhere" / "MYBOT.py")
    assert submit("elsewhere/MYBOT.py", status=1) == ("refused", None)
    assert submit("elsewhere/MYBOT.py", "--update") == ("accepted", 2)
    assert "Played 120 games" in conquian("run", cwd=home).stderr
    assert ranked() == {("mybot", 2), ("random", 1), ("counter", 1)}
    assert ranked("--all-versions") == ranked() | {("mybot", 1)}
    assert len({game["rounds"][0]["pack"] for game in exported(cwd=home)}) == 150

    (home / "old.py").write_text(first)
    assert submit("old.py", "--name", "mybot") == ("accepted", 1)
    assert "Nothing to play" in conquian("run", cwd=home).stderr
    assert [(b["version"], b["status"]) for b in as_json("bots", cwd=home)["bots"][1:3]] == [
        (1, "playing"),
        (2, "older"),
    ]


def test_a_retired_bot_comes_back_with_its_games(home):
    before = as_json("table", cwd=home)
    conquian("retire", "random", cwd=home)
    assert [bot["games"] for bot in as_json("table", cwd=home)["bots"]] == [60, 60]
    assert "Did you mean random" in conquian("reinstate", "rnadom", cwd=home, status=1).stderr
    conquian("reinstate", "random", cwd=home)
    assert as_json("table", cwd=home) == before


@pytest.mark.parametrize(
    ("tampering", "found"),
    [
        (
            "UPDATE games SET verdict = '0' WHERE verdict = '1' AND deal < 9",
            "the record says seat 0",
        ),
        ("UPDATE games SET rounds = (SELECT rounds FROM games) WHERE deal = 7", "Game "),
        ("UPDATE games SET rounds = x'00' WHERE row = 5", "is damaged"),
        ("DELETE FROM games WHERE row = 9", "59 are stored"),
        ("UPDATE deal_tallies SET deals = deals + 1", "totals of deals"),
    ],
)
def test_verify_finds_tampering(home, tampering, found):
    sql(home, tampering)
    assert found in conquian("verify", cwd=home, status=1).stdout


def test_a_changed_snapshot_is_found_and_never_played(home):
    [snapshot] = (home / "league" / "bots").glob("*/mybot.py")
    snapshot.write_text("raise SystemExit")
    assert "snapshot of mybot" in conquian("verify", cwd=home, status=1).stdout
    assert "snapshot of mybot" in conquian("run", "--deals", 31, cwd=home, status=1).stderr
    conquian("submit", "mybot.py", "--update", cwd=home)
    conquian("verify", cwd=home)


def test_the_rules_of_a_league_with_games_cannot_change(home):
    before, settings = exported(cwd=home), home / "league" / "league.toml"
    text = settings.read_text()
    settings.write_text(text.replace('rules = "classic"', 'rules = "rummy"'))
    assert 'Put the rules back (rules = "classic")' in conquian("run", cwd=home, status=1).stderr
    assert "is a league already" in conquian("init", "--rules", "rummy", cwd=home, status=1).stderr
    settings.write_text(text)
    assert exported(cwd=home) == before


def test_the_rules_of_a_league_without_games_can(tmp_path):
    conquian("init", "--deals", 1, cwd=tmp_path)
    conquian("submit", "random", "greedy", cwd=tmp_path)
    (tmp_path / "league" / "league.toml").write_text('rules = "Rummy"\ntarget = 9\ndeals = 1')
    conquian("run", cwd=tmp_path)
    assert [game["rules"] for game in exported(cwd=tmp_path)] == [
        Rules.rummy(target=9).to_dict()
    ] * 2


@pytest.mark.parametrize("command", ["table", "run", "export"])
def test_a_database_from_a_newer_release_is_refused_untouched(home, command):
    sql(home, "PRAGMA user_version = 99")
    before = {file: file.read_bytes() for file in home.rglob("league.db*")}
    assert "newer release" in conquian(command, cwd=home, status=1).stderr
    assert {file: file.read_bytes() for file in home.rglob("league.db*")} == before


def test_another_secret_is_refused(home):
    (home / "league" / "secret").write_text("00" * 32)
    assert "not this league's" in conquian("run", "--deals", 31, cwd=home, status=1).stderr


@pytest.mark.slow
def test_a_seed_gives_the_same_games_for_any_jobs(tmp_path):
    write_bot(tmp_path / "beginner.py", BEGINNER, top="import random")
    write_bot(tmp_path / "arrays.py", "return numpy.random.choice(view.moves)", top="import numpy")
    exports = []
    for jobs, seed in ((1, "a"), (2, "a"), (2, "b")):
        options = "--deals", 25, "--seed", seed, "--jobs", jobs, "--out", f"{seed}{jobs}"
        table = as_json("tournament", "beginner.py", "arrays.py", "random", *options, cwd=tmp_path)
        assert table["predictable"]
        exports.append(conquian("export", "--league", f"{seed}{jobs}", cwd=tmp_path).stdout)
    assert exports[0] == exports[1] != exports[2]
    assert '"forfeit": {' not in exports[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [["--deals", 15], ["--deals", 2, "--rules", "rummy", "--players", 3]]
)
def test_games_over_grpc_are_those_of_play(options, tmp_path, monkeypatch):
    write_bot(
        tmp_path / "beginner.py", "return choice(view.moves)", top="from random import choice"
    )
    conquian(
        "tournament", "beginner.py", "random", "counter", *options, "--out", "league", cwd=tmp_path
    )
    bots = {
        "beginner": runpy.run_path(str(tmp_path / "beginner.py"))["Player"],
        "random": Random,
        "counter": CounterBot,
    }
    for record in exported("--details", cwd=tmp_path):
        game = play(
            *(bots[name] for name in record["bots"]),
            rules=Rules.from_dict(record["rules"]),
            packs=[round["pack"] for round in record["rounds"]],
            seeds=record["seeds"],
        )
        moves = [[str(e.move) for e in state.view(0).history if e.move] for state in game.rounds]
        assert moves == [round["moves"] for round in record["rounds"]]
        assert game.winner == record["winner"]


@pytest.mark.slow
def test_a_four_player_league_and_its_newcomer(tmp_path):
    names = ["random", "greedy", "counter", "a", "b"]
    paths = [*names[:3], write_bot(tmp_path / "a.py"), write_bot(tmp_path / "b.py")]
    rules = (
        "--rules",
        "rummy",
        "--players",
        4,
        "--scoring",
        "cards",
        "--pickup",
        "any",
        "--target",
        3,
    )
    conquian("tournament", *paths[:4], *rules, "--deals", 3, "--out", "league", cwd=tmp_path)
    before = exported(cwd=tmp_path)
    assert len(before) == 12
    assert (
        before[0]["rules"]
        == Rules.rummy(players=4, scoring="cards", pickup="any", target=3).to_dict()
    )
    assert [game["bots"] for game in before[:4]] == [
        before[0]["bots"][turn:] + before[0]["bots"][:turn] for turn in range(4)
    ]
    conquian("submit", "b.py", cwd=tmp_path)
    conquian("run", cwd=tmp_path)
    games = exported(cwd=tmp_path)
    assert all("b" in game["bots"] for game in games if game not in before)
    for pair in combinations(names, 2):
        assert len({game["deal"] for game in games if set(pair) <= set(game["bots"])}) >= 3
    conquian("verify", cwd=tmp_path)


@pytest.mark.slow
def test_a_bot_that_keeps_crashing_is_suspended_until_that_is_lifted(home):
    write_bot(home / "flaky.py", "if self.rng.random() < 0.15: os._exit(1)", top="import os")
    conquian("submit", "flaky.py", cwd=home)
    before = as_json("table", cwd=home)["bots"][:3]
    assert "flaky is suspended" in conquian("run", "--jobs", 2, cwd=home).stderr
    *ranked, flaky = as_json("table", cwd=home)["bots"]
    assert ranked == before
    assert (flaky["name"], flaky["rank"]) == ("flaky", None)
    assert flaky["forfeits"] >= 10
    assert flaky["games"] < 180
    assert "timed out or crashed in" in conquian("table", cwd=home).stdout
    assert "Nothing to play" in conquian("run", cwd=home).stderr
    assert "It is suspended" in conquian("submit", "flaky.py", "random", cwd=home).stdout
    assert "suspension is lifted" in conquian("submit", "flaky.py", cwd=home).stdout
    assert as_json("table", cwd=home)["games"] == 180 + flaky["games"]


@pytest.mark.slow
def test_a_bot_that_stops_starting_is_suspended_with_no_games(home):
    """Its trial is passed under a longer start-up allowance than the run gives."""
    write_bot(home / "late.py", top="import time; print('private'); time.sleep(0.7)")
    conquian("submit", "late.py", cwd=home)
    (home / "league" / "league.toml").write_text("deals = 30\nstart_time = 0.6")
    assert "failed 3 starts in a row" in conquian("run", cwd=home).stderr
    late = as_json("table", cwd=home)["bots"][-1]
    assert (late["name"], late["rank"], late["games"]) == ("late", None, 0)
    assert "private" not in json.dumps(late)


def test_games_without_a_sandbox_are_marked(home):
    conquian("run", "--deals", 31, cwd=home, env={"CONQUIAN_SANDBOX": "none"})
    assert "Unsandboxed: 6 games" in conquian("table", cwd=home).stdout
    assert Counter(game["sandbox"] for game in exported("--details", cwd=home))["none"] == 6


@pytest.mark.slow
def test_a_suspension_at_three_seats_is_made_up_for_in_the_same_run(tmp_path):
    write_bot(tmp_path / "dies.py", "os._exit(1)", top="import os")
    rules = "--rules", "rummy", "--players", 3, "--max-rounds", 1, "--turnovers", 0
    bots = "dies.py", "random", "greedy", "greedy"
    table = as_json(
        "tournament", *bots, *rules, "--deals", 6, "--jobs", 2, "--out", "league", cwd=tmp_path
    )
    assert [bot["games"] for bot in table["bots"] if bot["rank"]] == [18] * 3
    assert "Nothing to play" in conquian("run", cwd=tmp_path).stderr


def test_a_bot_that_is_overdue_for_suspension_gets_it_and_retirement_outlasts_it(home):
    sql(home, "UPDATE versions SET games = 15, strikes = 15 WHERE id = 1")
    assert "mybot is suspended" in conquian("run", "--deals", 31, cwd=home).stderr
    conquian("retire", "mybot", cwd=home)
    assert conquian("submit", "mybot.py", cwd=home).stdout.startswith("unchanged")
