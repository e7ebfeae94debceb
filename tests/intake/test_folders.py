"""Bots of several files."""

import shutil

import numpy
import pytest

from command import conquian, exported, write_bot

UTIL = """\
from pathlib import Path
import numpy
NAME = {name!r}
WEIGHTS = numpy.load("data/weights.npy")
assert (Path(__file__).parent / "data" / "name.txt").read_text() == NAME
"""
CHOOSE = """\
    print(util.NAME, util.WEIGHTS.sum())
    return view.moves[numpy.random.randint(len(view.moves))]"""


def write_folder(folder, weight, imports):
    write_bot(folder / "bot.py", CHOOSE, top=f"import numpy\n{imports}")
    (folder / "util.py").write_text(UTIL.format(name=folder.name))
    (folder / "data").mkdir()
    (folder / "data" / "name.txt").write_text(folder.name)
    numpy.save(folder / "data" / "weights.npy", numpy.full(3, weight))


@pytest.mark.slow
def test_each_bot_gets_its_own_helpers_and_data_in_the_arena_and_in_debug(tmp_path):
    write_folder(tmp_path / "plain", 1, "import util")
    write_folder(tmp_path / "relative", 2, "from . import util")
    shutil.make_archive(tmp_path / "relative", "zip", tmp_path, "relative")
    options = ("--rules", "rummy", "--max-rounds", 2, "--deals", 1, "--jobs", 1, "--out", "league")
    conquian("match", "plain", "relative.zip", *options, cwd=tmp_path)

    games = exported("--details", cwd=tmp_path)
    assert [game["forfeit"] for game in games] == [None, None]
    printed = {
        (name, entry["text"])
        for game in games
        for name, log in zip(game["bots"], game["logs"], strict=True)
        for entry in log["prints"]
    }
    assert printed == {("plain", "plain 3\n"), ("relative", "relative 6\n")}

    for bot, line in (("plain", "plain 3"), ("relative.zip", "relative 6")):
        shown = conquian("debug", games[0]["id"], bot, cwd=tmp_path).stdout
        assert line in shown and "Round 2" in shown and "It chose as in the game" in shown
