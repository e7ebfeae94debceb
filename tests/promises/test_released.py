"""What a release fixed stays: tests/released was written by releases, and is never edited."""

import json
import zipfile
from pathlib import Path

import pytest

import surface
from command import as_json, conquian, exported

RELEASED = Path(__file__).parents[1] / "released"
SURFACE = json.loads((RELEASED / "surface.json").read_text())


def test_sdk_names_and_arguments_stay():
    today = surface.sdk()
    assert {name: today[name][: len(was)] for name, was in SURFACE["sdk"].items()} == SURFACE["sdk"]


def test_commands_and_flags_stay():
    today = surface.commands()
    assert [
        f"{c} {f}" for c, was in SURFACE["commands"].items() for f in was if f not in today[c]
    ] == []


def holds(today, then):
    """Equal, but for fields that were added since."""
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
