"""Results, errors and look-ups of the API, beside the commands that print them."""

import json

import pandas
import pytest

from command import as_json, conquian, exported, write_bot
from conquian_arena import ArenaError, League, Refused, UsageError, match, tournament


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    home = tmp_path_factory.mktemp("api")
    league = League.create(home / "league", deals=4, seed=1, move_time="5s")
    league.submit(write_bot(home / "alice" / "bot.py"), "random")
    league.run(jobs=1)
    return league


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("table", lambda league: league.table()),
        ("table --cross", lambda league: league.table(cross=True)),
        ("table --bot alice", lambda league: league.table(bot="alice")),
        ("table --sequential", lambda league: league.table(sequential=True)),
        ("bots", lambda league: league.bots()),
        ("games --limit 0", lambda league: league.games()),
        ("games --bot alice --result win", lambda league: league.games(bot="alice", result="win")),
        ("submit random", lambda league: league.submit("random")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_result_is_its_commands_json_and_makes_a_data_frame(command, call, league):
    result = call(league)
    assert result.to_dict() == as_json(*command.split(), cwd=league.folder.parent)
    frame = pandas.DataFrame(result.rows())
    assert len(frame) == len(result.rows()) > 0
    assert not frame.map(lambda cell: isinstance(cell, list | dict | tuple)).any(axis=None)


def test_matches_games_and_exports_are_their_commands_json(league):
    home, id = league.folder.parent, league.games()[0].id
    assert league.replay(id[:8]).to_dict() == as_json("replay", id, cwd=home)
    assert list(league.export(details=True)) == exported("--details", cwd=home)
    assert league.verify().to_dict() == as_json("verify", cwd=home)
    result = match("greedy", "random", deals=4, seed=7, jobs=1)
    assert result.to_dict() == as_json(
        "match", "greedy", "random", "--deals", 4, "--seed", 7, cwd=home
    )
    assert result.score == result.to_dict()["score"]


def test_each_game_keeps_the_limits_that_it_was_played_under(league):
    assert {game["limits"]["move_time"] for game in league.export(details=True)} == {5.0}


@pytest.mark.parametrize("typed", ["ALICE", "alice/bot.py", "alice/", "./alice/bot.py"])
def test_a_bot_is_named_by_its_name_or_its_path(typed, league, monkeypatch):
    monkeypatch.chdir(league.folder.parent)
    assert league.table(bot=typed).to_dict()["name"] == "alice"
    assert league.games(bot=typed).total == len(list(league.export(bot=typed))) == 8


def test_every_command_that_reads_finds_the_newest_run_that_has_the_bot(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    match(write_bot(tmp_path / "alice" / "bot.py"), "random", deals=2, jobs=1)
    newest = match(lambda view: view.moves[0], "greedy", deals=3)
    assert as_json("table", cwd=tmp_path)["games"] == len(exported(cwd=tmp_path)) == 6
    assert str(newest.folder) in conquian("bots", cwd=tmp_path).stderr
    assert as_json("table", "--bot", "alice/bot.py", cwd=tmp_path)["games"] == 4
    assert as_json("games", "--bot", "alice/bot.py", cwd=tmp_path)["total"] == 4
    assert as_json("review", "alice/bot.py", cwd=tmp_path)["name"] == "alice"
    assert len(exported("--bot", "alice/bot.py", cwd=tmp_path)) == 4
    assert "no league" in conquian("retire", "alice", cwd=tmp_path, status=1).stderr


def test_a_decided_test_says_so_and_promises_no_time():
    seen = []
    result = match(lambda view: view.moves[0], "greedy", sprt=True, progress=seen.append)
    assert result.run.ending == "decided"
    assert {progress.seconds_left for progress in seen} == {None}
    assert seen[0].may_stop_early and seen[-1][:2] == (result.games, result.games)
    assert json.dumps(result.run.to_dict())


def test_a_refusal_is_raised_once_the_other_bots_are_in(tmp_path):
    league = League.create(tmp_path / "league")
    with pytest.raises(Refused, match=r"missing.py: there is no such file") as refusal:
        league.submit("missing.py", lambda view: view.moves[0])
    assert [entry.status for entry in refusal.value.result.entries] == ["refused", "accepted"]
    assert [bot["name"] for bot in league.bots().rows()] == ["lambda"]


@pytest.mark.parametrize(
    ("options", "error", "says"),
    [
        ({"deals": 0}, UsageError, "`deals` must be a whole number from 1"),
        ({"deals": "9"}, UsageError, "not '9'"),
        ({"jobs": 2.5}, UsageError, "`jobs` must be"),
        ({"rules": "gin"}, UsageError, "classic or rummy"),
        ({"move_time": "soon"}, UsageError, "is not a time"),
        ({"sandbox": "docker"}, UsageError, "no sandbox called 'docker'"),
        ({"player": 3}, TypeError, "Did you mean players"),
    ],
    ids=str,
)
def test_a_bad_argument_is_an_exception_and_leaves_nothing(options, error, says, tmp_path):
    with pytest.raises(error, match=says):
        tournament(out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_league_outlasts_a_change_of_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    league = League.create("league")
    monkeypatch.chdir("/")
    assert league.table().games == 0
    with pytest.raises(ArenaError, match="no league"):
        League.open("league")
