"""Whose each hand-in is. These hand-ins are all refused unread, so no bot is started."""

from itertools import count

import pytest

from conquian_arena import ArenaError, League
from downloads import LAYOUTS, HandIn, Student, class_list, download, saved, students

EMPTY = {"bot.py": ""}
_numbers = count()


@pytest.fixture
def league(tmp_path):
    return League.create(tmp_path / "league")


def collect(league, files, **options):
    """By hand-in, the name of its entrant; or None."""
    files = files if isinstance(files, dict) else dict.fromkeys(files, "")
    path = saved(league.folder.parent / f"{next(_numbers)}.zip", files)
    rows = league.collect(path, sandbox="none", **options).entrants
    return {row.hand_in: row.alias and row.name for row in rows if row.hand_in}


def enrol(league, text):
    (league.folder.parent / "list.csv").write_bytes(
        text if isinstance(text, bytes) else text.encode()
    )
    league.import_entrants(league.folder.parent / "list.csv")


def moodle(*labels):
    return [f"{label}_assignsubmission_file/bot.py" for label in labels]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("listed_by", [None, "same", "folders"])
def test_people_are_the_same_from_week_to_week(league, layout, listed_by):
    people = students(12)
    if listed_by:
        enrol(
            league,
            class_list(layout if listed_by == "same" or layout == "github" else listed_by, people),
        )
    for week, group in ((1, people[:-1]), (2, people[:0:-1])):
        found = collect(league, download(layout, week, [HandIn(p, EMPTY) for p in group]))
        assert len(set(found.values()) - {None}) == 11
    rows = league.entrants().entrants
    assert [row.status for row in rows] == ["refused"] * 12
    if listed_by or layout not in ("canvas", "github"):
        assert {row.name for row in rows} == {person.name for person in people}


def test_namesakes_are_asked_about_and_the_answer_is_kept(league):
    enrol(league, "Name,ID\nWei Li,1\nWei Li,2\nAna Ruiz,3")
    week = moodle("Wei Li_51", "Wei Li_52", "Annie R_53", "Tutor_54")
    assert set(collect(league, week).values()) == {None}
    answers = {"Wei Li_52": "1", "Annie R_53": "Ana Ruiz", "Tutor_54": "new"}
    for options in ({"match": answers}, {"match": answers}, {}):
        assert None not in collect(league, week, **options).values()
        numbers = {row.student_id: row.moodle_id for row in league.entrants().entrants}
        assert numbers == {"1": "52", "2": "51", "3": "53", None: "54"}
    later = collect(league, moodle("Wei Li_61", "Annie R_63", "Tutor_64"))
    assert later == {"Wei Li_61": None, "Annie R_63": "Ana Ruiz", "Tutor_64": "Tutor"}
    with pytest.raises(ArenaError, match=r"no hand-in called 'Wei Li_5'. Did you mean"):
        collect(league, week, match={"Wei Li_5": "1"})


def test_a_changed_name_makes_no_second_entrant(league):
    collect(league, moodle("Ana Ruiz_1", "Bo Dijk_2", "Cy Fox_3"))
    same_assignment = collect(league, moodle("Ana Ruiz_1", "Bo Dijk_2", "Kit Hart_3"))
    assert same_assignment["Kit Hart_3"] == "Kit Hart"
    # In another assignment the numbers say nothing, even where they recur.
    another = collect(league, moodle("Ana Soto_2", "Bo Dijk_3", "Dee New_4", "Kit Hart_1"))
    assert list(another.values()) == [None, "Bo Dijk", "Dee New", "Kit Hart"]
    assert len(league.entrants().entrants) == 4


def test_a_borrowed_name_or_number_takes_nobodys_place(league):
    victim, thief = students(2)
    enrol(league, class_list("canvas", [victim, thief]))
    as_victim = Student(thief.number, victim.first, victim.last)
    stranger = Student(9, victim.first, victim.last)
    files = download("canvas", 1, [HandIn(as_victim, EMPTY), HandIn(stranger, EMPTY)])
    assert set(collect(league, files).values()) == {thief.name, None}

    enrol(league, class_list("gradescope", [victim, thief]))
    files = download("gradescope", 1, [HandIn(thief, EMPTY)])
    files = {name: text.replace(thief.sid, victim.sid) for name, text in files.items()}
    assert list(collect(league, files).values()) == [None]

    inside = f"{thief.name}_7_assignsubmission_file/../{victim.name}_8_assignsubmission_file/a.py"
    beside = f"{thief.name}_7_assignsubmission_file_{victim.name}_8_assignsubmission_file_b.py"
    assert list(collect(league, [inside, beside, "../x.py"]).values()) == [thief.name]


@pytest.mark.parametrize(
    "names",
    [
        lambda week: moodle(*(f"Teilnehmer in_{week}{n}" for n in range(3))),
        lambda week: [f"{'LATE_' * n}anon_q{week}{n}_77_bot.py" for n in range(2)],
    ],
)
def test_anonymous_senders_last_for_one_assignment(league, names):
    first = collect(league, names(1))
    assert None not in first.values() and collect(league, names(1)) == first
    assert set(collect(league, names(2)).values()) == {None}


def test_folders_that_are_named_after_entrants_are_not_read_as_githubs(league):
    league.add_entrants("team-red", "team-blue")
    found = collect(league, ["team-red/bot.py", "team-blue/bot.py"])
    assert found == {"team-red": "team-red", "team-blue": "team-blue"}


def test_handing_in_together_undoes_no_sanction_and_displaces_no_hand_in(league):
    ana, bo, cy = students(3)
    enrol(league, class_list("gradescope", [ana, bo, cy]))
    league.disqualify(cy.name)
    together = download("gradescope", 1, [HandIn(ana, EMPTY, (cy,))])
    assert list(collect(league, together).values()) == [None]
    unasked = download("gradescope", 2, [HandIn(ana, EMPTY, (bo,)), HandIn(bo, EMPTY)])
    assert set(collect(league, unasked).values()) == {None, bo.name}
    assert {row.team for row in league.entrants().entrants} == {None}


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["student-1/a.py", "student-2/a.py", "list.csv"], ["student-1", "student-2"]),
        (["in/ana.py", "in/bo.tar.gz", "in/cy/a.py", "__MACOSX/in/._a"], ["ana", "bo", "cy"]),
        (["ana/src/bot.py"], ["ana"]),
        (["hw-1-a-b/bot.py", "hw-1-cy/bot.py", "starter/bot.py"], ["a-b", "cy", "starter"]),
        (["hw-submissions/hw-uni-a/bot.py", "hw-submissions/hw-uni-b/a.py"], ["uni-a", "uni-b"]),
        (["ruizana_12_text.html", "dijkbo_LATE_13_5_my_2_3_bot.py"], ["dijkbo", "ruizana"]),
        (
            ["Ana_1_assignsubmission_onlinetext/a.html", "Reds_2_assignsubmission_file_/a.py"],
            ["Ana", "Reds"],
        ),
    ],
)
def test_the_entrants_that_a_download_makes(league, files, names):
    assert list(collect(league, files).values()) == names


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (["bot.py", "util.py"], "looks like one bot"),
        (["report.pdf"], "no hand-ins"),
        (["submission_1/a.py", "submission_2/a.py"], "no submission_metadata.yml"),
        (["submission_1/a.py", "submission_metadata.yml"], "missing, damaged"),
    ],
)
def test_what_is_no_download(league, files, reason):
    with pytest.raises(ArenaError, match=reason):
        collect(league, files)
    assert league.entrants().entrants == []
