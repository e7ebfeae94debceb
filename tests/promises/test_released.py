"""What a release fixed stays: tests/released was written by releases, and is never edited."""

import json
import os
import pickle
import shutil
import zipfile
from pathlib import Path

import pytest

import surface
from command import as_json, conquian, exported
from conquian import Cards, State
from conquian_arena import ArenaError, League
from websites import get, serving

RELEASED = Path(__file__).parents[1] / "released"
SURFACE = json.loads((RELEASED / "surface.json").read_text())
API_SURFACE = json.loads((RELEASED / "api-surface.json").read_text())
FIRST, LAST = RELEASED / "c04cf4c", RELEASED / "79d8591"
LAST_SURFACE = json.loads((LAST / "surface.json").read_text())
# These stand for a value that depends on the machine or the clock.
PLACEHOLDERS = {
    "<boolean>": bool,
    "<number>": int | float,
    "<text>": str,
    "<list>": list,
    "<object>": dict,
    "<any>": object,
}


@pytest.mark.parametrize("then", [SURFACE, LAST_SURFACE], ids=["first", "last"])
def test_sdk_names_and_arguments_stay(then):
    today = surface.sdk()
    assert {name: today[name][: len(was)] for name, was in then["sdk"].items()} == then["sdk"]


@pytest.mark.parametrize("then", [API_SURFACE, LAST_SURFACE], ids=["first", "last"])
def test_api_names_and_arguments_stay(then):
    today = surface.api()
    for name, was in then["api"].items():
        positional = [parameter for parameter in was if not parameter.endswith("=")]
        assert today[name][: len(positional)] == positional, name
        assert {each.rstrip("=") for each in was} <= {each.rstrip("=") for each in today[name]}


@pytest.mark.parametrize(
    "then", [SURFACE, API_SURFACE, LAST_SURFACE], ids=["first", "with-the-api", "last"]
)
def test_commands_and_flags_stay(then):
    today = surface.commands()
    assert [
        f"{c} {f}" for c, was in then["commands"].items() for f in was if f not in today[c]
    ] == []


def holds(today, then):
    """Equal, but for fields that were added since."""
    if isinstance(then, str) and then in PLACEHOLDERS:
        return isinstance(today, PLACEHOLDERS[then])
    if isinstance(then, dict):
        return all(key in today and holds(today[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(today) == len(then) and all(map(holds, today, then))
    return today == (pytest.approx(then, abs=1e-3) if isinstance(then, float) else then)


@pytest.mark.parametrize("archive", sorted(RELEASED.glob("*.zip")), ids=lambda path: path.stem)
def test_a_released_league_opens_whole_and_plays_on(archive, tmp_path):
    with zipfile.ZipFile(archive) as files:
        files.extractall(tmp_path)
    games = [json.loads(line) for line in (tmp_path / "export.jsonl").read_text().splitlines()]
    assert holds(exported("--details", cwd=tmp_path), games)
    for command, then in json.loads((tmp_path / "outputs.json").read_text()).items():
        if (archive.stem, command) == ("format-1-classic", "bots"):
            then["bots"][0]["status"] = "outdated"  # the first champion, as the changelog says
        assert holds(as_json(*command.split(), cwd=tmp_path), then), command
    assert len(
        as_json("games", "--file", "export.jsonl", "--limit", 0, cwd=tmp_path)["games"]
    ) == len(games)

    deals = len({game["deal"] for game in games})
    conquian("run", "--deals", deals + 1, cwd=tmp_path)
    after = as_json("verify", cwd=tmp_path)
    assert after["games"] > len(games)
    assert after["problems"] == []
    known = {game["id"] for game in games}
    assert not any(game["forfeit"] for game in exported(cwd=tmp_path) if game["id"] not in known)


def test_a_read_only_league_of_the_first_format_is_read_and_left_as_it_is(tmp_path, monkeypatch):
    with zipfile.ZipFile(RELEASED / "format-1-classic.zip") as files:
        files.extractall(tmp_path)
    league = tmp_path / "league"

    def contents():
        return {path: path.read_bytes() for path in league.rglob("*") if path.is_file()}

    before, access = contents(), os.access
    # File modes do not hold root back, so the answer to "may I write?" is staged.
    monkeypatch.setattr(
        os,
        "access",
        lambda path, mode, **options: (
            not (mode & os.W_OK and Path(path).absolute().is_relative_to(league))
            and access(path, mode, **options)
        ),
    )
    games = [json.loads(line) for line in (tmp_path / "export.jsonl").read_text().splitlines()]
    opened = League.open(league)
    assert holds(list(opened.export(details=True)), games)
    assert opened.verify().problems == []
    with pytest.raises(ArenaError, match="a folder that you may write to"):
        opened.retire(opened.table().bots[0].name)
    assert contents() == before


def released(name):
    return json.loads((FIRST / name).read_text())


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """The folder in which the released commands were run again, and what each did."""
    home = shutil.copytree(FIRST / "bots", tmp_path_factory.mktemp("released") / "home")
    lines = [step["run"] for step in released("commands.json")]
    return home, {line: conquian(*line.split(), cwd=home, status=None) for line in lines}


@pytest.mark.slow
@pytest.mark.parametrize("step", released("commands.json"), ids=lambda step: step["run"])
def test_a_command_prints_the_json_that_it_did(step, session):
    done = session[1][step["run"]]
    assert done.returncode == step["status"], done.stderr
    then = step.get("prints")
    if step["run"].startswith("review"):
        then = without_opinions(then, json.loads(done.stdout))
    assert then is None or holds(json.loads(done.stdout), then), done.stdout


def without_opinions(then, today):
    """A review's fields and facts stay. Its estimates, and what follows from them, may improve."""
    figures = dict.fromkeys(("expected", "loss", "error"), "<number>")
    opinions = figures | {"best": "<text>", "kind": "<text>", "flagged": "<boolean>"}
    if "habits" not in then:
        decisions = [
            decision
            | opinions
            | {"habit": "<any>", "estimates": dict.fromkeys(decision["estimates"], "<number>")}
            for decision in then["decisions"]
        ]
        return then | {"decisions": decisions}
    habit = dict.fromkeys(then["habits"][0], "<any>")
    habit["example"] = dict.fromkeys(then["habits"][0]["example"], "<any>") | opinions
    averages = dict.fromkeys(("average_loss", "average_loss_error"), "<number>")
    return then | averages | {"habits": [habit] * max(1, len(today["habits"]))}


@pytest.mark.slow
def test_the_sites_routes_stay(session):
    home, routes = session[0], released("routes.json")
    conquian("site", "public", "--sample", 1, cwd=home)
    assert [page for page in routes["site"] if not (home / "public" / page).is_file()] == []
    with serving(home / "league") as address:
        assert {path: get(address, path)[0] for path in routes["serve"]} == routes["serve"]
        assert holds(json.loads(get(address, "/status.json")[1]), routes["status.json"])


@pytest.mark.parametrize("match", released("seeded-games.json"), ids=["classic", "rummy"])
def test_a_seed_gives_a_searching_bot_the_games_that_it_did(match, tmp_path):
    home = shutil.copytree(FIRST / "bots", tmp_path / "home")
    conquian(*match["run"].split(), "--out", "league", cwd=home)
    assert holds(exported(cwd=home), match["games"])


def test_values_that_a_release_pickled_still_load():
    for rules, *pickled in pickle.loads((LAST / "values.pickle").read_bytes()):
        state = State.deal(rules, list(Cards.ALL)[::-1])
        for _ in range(5):
            state = state.play(state.moves[0])
        v = state.view(state.seat)
        assert pickled == [state, v, v.hand, min(v.hand), v.moves, v.history, v.phase]
        assert pickled[0].play(v.moves[-1]) == state.play(v.moves[-1])
