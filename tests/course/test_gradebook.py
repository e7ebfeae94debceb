"""`grades --format gradebook` has what each site's importer asks for, and nothing else."""

import csv

import pytest

from command import conquian
from conquian_arena import League
from downloads import BOT, HandIn, class_list, download, saved, students

pytestmark = pytest.mark.slow

ZOE, JOSE = PEOPLE = students(2)
GRADES = "grades", "--jobs", 1, "--format", "gradebook"


def gradebook(folder, listed, layout):
    """Of a class in which only Zoë hands in, with a bot that earns 80."""
    league = League.create(folder / "league", deals=20, seed="gradebook")
    if listed:
        (folder / "class.csv").write_bytes(listed)
        league.import_entrants(folder / "class.csv")
    league.add_assignment("=Week 2")
    files = download(layout, 2, [HandIn(ZOE, {"bot.py": BOT})])
    league.collect(saved(folder / "week.zip", files), assignment="=Week 2")
    printed = conquian(*GRADES, "--marks", "random=80", cwd=folder).stdout
    return list(csv.reader(printed.removeprefix("\ufeff").splitlines()))


def test_canvas_gets_its_five_columns_and_one_assignment(tmp_path):
    assert gradebook(tmp_path, class_list("canvas", PEOPLE), "canvas") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "'=Week 2"],
        ["O'Neill, José María", "311201", JOSE.sid, JOSE.email, "A", "0"],
        ["Pérez, Zoë", "311200", ZOE.sid, ZOE.email, "A", "80"],
    ]


def test_a_moodle_worksheet_keeps_its_language_and_gets_this_assignments_numbers(tmp_path):
    kept = ["ID", "Vollständiger Name", "E-Mail-Adresse"]
    worksheet = (
        f"{','.join(kept)},Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),"
        f"Zuletzt geändert (Bewertung)\nTeilnehmer/in1000,{ZOE.name},{ZOE.email},,55,100,-,-\n"
    )
    assert gradebook(tmp_path, worksheet.encode(), "moodle") == [
        [*kept, "Bewertung", "Zuletzt geändert (Bewertung)"],
        ["Teilnehmer/in2000", ZOE.name, ZOE.email, "80", ""],
    ]


def test_a_moodle_download_alone_makes_a_worksheet(tmp_path):
    assert gradebook(tmp_path, None, "moodle") == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 2000", ZOE.name, "80", ""],
    ]


def test_any_other_list_gets_its_own_columns_back_with_no_formula(tmp_path):
    listed = f"Name,Email address\n{ZOE.name},{ZOE.email}\n=1+1,x@example.edu\n"
    header, *rows = gradebook(tmp_path, listed.encode(), "folders")
    assert header == ["Name", "Email address", "'=Week 2"]
    assert sorted(rows) == [["'=1+1", "x@example.edu", "0"], [ZOE.name, ZOE.email, "80"]]


def test_it_asks_for_marks_before_it_plays(tmp_path):
    league = League.create(tmp_path / "league")
    assert "--marks" in conquian(*GRADES, cwd=tmp_path, status=2).stderr
    assert not league.bots().rows()
