import json
import os
import shutil
from pathlib import Path

import pytest

from command import as_json, conquian
from conquian_arena.author import starter

ROOT = Path(__file__).parents[2]
MODULES = ROOT / "example_bots" / "javascript" / "node_modules"


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    """The example as a user gets it, with the packages that were installed in the checkout."""
    lacking = None
    if not shutil.which("node"):
        lacking = "Node is not installed"
    elif not MODULES.is_dir():
        lacking = "Run: npm install --no-package-lock --prefix example_bots/javascript"
    if lacking:
        pytest.skip(lacking)
    folder = tmp_path_factory.mktemp("javascript")
    conquian("new", "jsbot", "--language", "javascript", cwd=folder)
    shutil.copytree(MODULES, folder / "jsbot" / "node_modules", symlinks=True)
    return folder / "jsbot"


def test_a_new_bot_has_the_contract_and_needs_no_checkout():
    files = starter.javascript_starter("jsbot")
    assert files[Path("jsbot/arena.proto")] == (ROOT / "proto/conquian/v1/arena.proto").read_text()
    assert "scripts" not in json.loads(files[Path("jsbot/package.json")])


@pytest.mark.slow
def test_it_plays_a_sandboxed_tournament(bot):
    options = ("--deals", 25, "--seed", "js", "--jobs", 1, "--move-time", 5)
    table = as_json("tournament", "jsbot", "random", *options, cwd=bot.parent)
    best = table["bots"][0]
    assert (best["name"], best["games"], best["forfeits"]) == ("jsbot", 50, 0)
    assert table["unsandboxed_games"] == 0


def test_check_names_the_line_of_its_fault(bot, tmp_path):
    broken = shutil.copytree(bot, tmp_path / "broken", symlinks=True, copy_function=os.link)
    lines = (bot / "bot.js").read_text().splitlines()
    line = lines.index("function choose(view) {") + 1
    lines[line - 1] += " if (view.moves.length > 200) view.missing.field;"
    (broken / "bot.js").unlink()
    (broken / "bot.js").write_text("\n".join(lines))
    found = as_json("check", broken, "--rules", "rummy", "--move-time", 5, cwd=tmp_path, status=1)
    assert [(fault["kind"], fault["place"]) for fault in found["faults"]] == [
        ("exception", f"bot.js, line {line}")
    ]
