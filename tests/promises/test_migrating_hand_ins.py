"""A course that the last release ran, with no records of hand-ins, goes on as one that has them."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from conquian_arena import ArenaError, League
from conquian_arena.league.assignments import find_assignment
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.outcomes import outcomes, settle_all
from downloads import write_files
from uploading import judge_waiting

RELEASED = Path(__file__).parents[1] / "released"


def unpacked(name, folder):
    with zipfile.ZipFile(RELEASED / name) as files:
        files.extractall(folder)
    return League(folder / "league")


@pytest.fixture
def league(tmp_path):
    return unpacked("format-6-course.zip", tmp_path)


def test_its_first_assignment_grades_everyone_as_before(league, tmp_path):
    then = json.loads((tmp_path / "outputs.json").read_text())["entrants"]["entrants"]
    write_files(tmp_path / "next", {"Ana/bot.py": "", "Bo/bot.py": ""})
    assert league.collect(tmp_path / "next", sandbox="none").assignment == "2"
    with LeagueFolder(league.folder) as opened:
        found = outcomes(opened, find_assignment(opened, "1"))
    assert [(o.status, o.bot and o.bot.version, o.late, o.refusal) for o in found] == [
        (row["status"], row["version"], row["late"], row["refusal"]) for row in then
    ]


def test_a_download_that_the_last_release_took_does_not_start_an_assignment(league, tmp_path):
    with closing(sqlite3.connect(league.folder / "league.db")) as database, database:
        source = tmp_path / "week" / "Ana_7_assignsubmission_file"
        database.execute("UPDATE versions SET source = ? WHERE id = 1", [str(source)])
    write_files(source, {"bot.py": ""})
    with pytest.raises(ArenaError, match=r"collected already, .* more of assignment 1"):
        league.collect(tmp_path / "week", sandbox="none")


def test_the_records_call_for_the_versions_that_played(league):
    before = league.bots().to_dict()
    with LeagueFolder(league.folder) as opened:
        settle_all(opened)
    assert league.bots().to_dict() == before


def test_an_extension_covers_what_was_late(league):
    def late():
        return [row.name for row in league.entrants().entrants if row.late]

    assert late() == ["Gil", "Hal", "Jo"]  # Gil missed an extension
    league.extend("Gil", "2999-01-01 12:00")
    league.extend("Hal", "2999-01-01 12:00")
    assert late() == ["Jo"]


def test_an_upload_that_waited_plays(league):
    judge_waiting(league)
    versions = {row.name: row.version for row in league.entrants().entrants}
    assert (versions["Ana"], versions["Jo"]) == (3, 4)


def test_a_league_with_no_entrants_has_no_assignments(tmp_path):
    assert unpacked("format-1-classic.zip", tmp_path).assignments().assignments == []
