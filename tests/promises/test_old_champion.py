"""A league that holds the first champion, whose network is gone, goes on without it."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from command import as_json, conquian, exported
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.outdated import why_outdated
from conquian_arena.records.bots import BotVersion, Program
from conquian_arena.site.overview import completion


@pytest.fixture
def home(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "released" / "format-1-classic.zip") as files:
        files.extractall(tmp_path)
    return tmp_path


def champion(home):
    return next(bot for bot in as_json("table", cwd=home)["bots"] if bot["name"] == "champion")


@pytest.mark.slow
def test_a_run_plays_the_rest_until_it_is_submitted_again(home):
    before, games = champion(home), exported(cwd=home)
    deals = len({game["deal"] for game in games}) + 1
    done = conquian("run", "--deals", deals, cwd=home)
    assert "Submit `champion` again" in " ".join(done.stderr.split())
    assert len(exported(cwd=home)) > len(games)
    after = champion(home)
    assert after["rank"] and (after["games"], after["suspension"]) == (before["games"], None)
    statuses = {bot["name"]: bot["status"] for bot in as_json("bots", cwd=home)["bots"]}
    assert statuses["champion"] == "outdated"
    with LeagueFolder(home / "league", "public") as league:
        assert not completion(league).unfinished
    conquian("submit", "champion", cwd=home)
    assert "cannot play" not in conquian("run", cwd=home).stderr
    assert champion(home)["version"] == 2 and champion(home)["games"]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["grades --against greedy --deals 8", "final --games 20"])
def test_other_commands_play_all_but_a_copy(home, command):
    with closing(sqlite3.connect(home / "league" / "league.db")) as database, database:
        database.execute("UPDATE versions SET source = '/copy' WHERE source = 'example:champion'")
    done = conquian(*command.split(), "--jobs", 1, cwd=home)
    assert "champion cannot play" in " ".join(done.stderr.split())
    assert champion(home)["suspension"] is None


@pytest.mark.parametrize(
    ("entry", "is_outdated"),
    [
        ("import helper", True),
        ("from conquian import valuation", True),
        ("# once: import conquian.valuation", False),
    ],
)
def test_a_copy_is_known_by_what_it_imports(tmp_path, entry, is_outdated):
    (tmp_path / "digest").mkdir()
    (tmp_path / "digest" / "bot.py").write_text(entry)
    (tmp_path / "digest" / "helper.py").write_text("from conquian.valuation.network import Network")
    bot = BotVersion(1, "copy", 1, Program("digest", "bot.py"))
    assert bool(why_outdated(bot, tmp_path)) == is_outdated
