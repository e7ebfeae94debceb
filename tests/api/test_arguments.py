"""What holds for every function of the API: its result's type, and its errors' words."""

import inspect
import typing
from collections.abc import Iterator
from datetime import datetime

import numpy as np
import pytest

import conquian_arena as api
from command import as_json, conquian
from conquian_arena import League, UsageError

EXPORTED = {name: getattr(api, name) for name in api.__all__}
FUNCTIONS = {name: value for name, value in EXPORTED.items() if inspect.isfunction(value)} | {
    f"League.{name}": value
    for name, value in inspect.getmembers(League, inspect.isroutine)
    if not name.startswith("_")
}
PLAIN_VALUES = {type(None), list, dict, datetime, Iterator, typing.Self, League}


@pytest.fixture
def league(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return League.create("league")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_result_is_exported_and_has_to_dict(name):
    returned = typing.get_type_hints(FUNCTIONS[name], localns=EXPORTED)["return"]
    is_union = "|" in str(returned) or "Union" in str(returned)
    for kind in typing.get_args(returned) if is_union else [returned]:
        if (typing.get_origin(kind) or kind) not in PLAIN_VALUES:
            assert EXPORTED[kind.__name__] is kind
            assert callable(kind.to_dict)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_wrong_type_is_a_usage_error_that_names_the_argument(name, league):
    function = getattr(league, name[7:]) if name.startswith("League.") else FUNCTIONS[name]
    parameters = inspect.signature(function).parameters.values()
    named = [
        each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    required = {each.name: "greedy" for each in named if each.default is each.empty}
    if name == "sweep":
        required["set"] = {"w": [0, 1]}
    for each in named:
        if each.annotation != api.match.__annotations__["bot"]:
            with pytest.raises(UsageError, match=f"^`{each.name}` must be .*, not <object"):
                function(**required | {each.name: object()})


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda league: league.run(time="x"), "^`time`: "),
        (lambda league: league.run(deals=0), "^`deals` must be a whole number from 1"),
        (lambda league: league.run(deals=True), "^`deals` must be a whole number, not True"),
        (lambda league: league.run(against=[1]), "^`against` must be text or a list"),
        (lambda league: league.table(cross="no"), "^`cross` must be True or False"),
        (lambda league: league.table(as_of="x"), "^`as_of`: "),
        (lambda league: league.games(lost_both=True), "^`lost_both` .* `bot='NAME'`"),
        (lambda league: league.retire(1), "^Each of `bots` must be text"),
        (lambda league: api.match("greedy", "random", move_time="x"), "^`move_time`: "),
        (lambda league: api.match("greedy", "random", players="3"), "^`players` must be a whole"),
    ],
)
def test_an_error_names_the_argument_and_no_flag(call, words, league):
    with pytest.raises(UsageError, match=words) as raised:
        call(league)
    assert "--" not in str(raised.value)


def test_a_command_s_error_names_the_flag(league, tmp_path):
    assert "Error: --for: " in conquian("run", "--for", "x", cwd=tmp_path, status=2).stderr
    assert "Error: --as-of: " in conquian("table", "--as-of", "x", cwd=tmp_path, status=2).stderr


def test_numpy_s_numbers_and_truths_are_taken(league):
    assert league.games(limit=np.int64(3), forfeit=np.bool_(True)).total == 0


def test_an_option_of_rummy_chooses_rummy_in_every_command(tmp_path):
    conquian("init", "--players", 3, cwd=tmp_path)
    assert as_json("table", cwd=tmp_path)["rules"]["players"] == 3
    conquian(
        "match", "greedy", "random", "--rules", "classic", "--players", 3, cwd=tmp_path, status=2
    )


@pytest.mark.parametrize("flag", ["--name=a", "--update", "--league=league", "--sandbox=auto"])
def test_submit_to_ignores_no_flag(flag, tmp_path):
    done = conquian("submit", "greedy", "--to", "no address", flag, cwd=tmp_path, status=2)
    assert "alias" in done.stderr or f"{flag.partition('=')[0]} is for a league" in done.stderr


def test_every_against_counts(league, tmp_path):
    league.submit("counter")
    conquian("run", "--against", "random", "--against", "greedy", "--deals", 1, cwd=tmp_path)
    assert {bot.name for bot in league.bots().bots} == {"counter", "greedy", "random"}
