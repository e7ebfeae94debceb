"""A class goes through six weeks with every mishap that we know of, and each grade is right."""

import json
from datetime import datetime

import pytest

from conquian_arena import ArenaError, League
from downloads import BOT, LAYOUTS, HandIn, Student, class_list, download, saved, students
from hosted_leagues import add_settings
from uploading import choose_version, upload

WEAK = {"bot.py": BOT.replace("max(", "min(")}  # it never melds by choice, so it never wins
STRONG = {
    "bot.py": "from conquian import Bot\nfrom helpers import best\n"
    "class Mine(Bot):\n    def choose(self, view):\n        return best(view)\n",
    "helpers.py": "def best(view):\n    return max(view.moves, key=lambda move: len(move.meld))\n",
}
BROKEN = {"bot.py": "def choose(:"}
TWO_BOTS = {"first.py": WEAK["bot.py"], "second.py": BOT}

PASSES, FAILS = ("playing", False, 100), ("playing", False, 0)
LATE, MISSING, REFUSED = ("playing", True, 100), ("missing", False, 0), ("refused", False, 0)
DEALS = 80


class Term:
    def __init__(self, folder, layout, size):
        self.folder, self.layout, self.people = folder, layout, students(size)
        self.league = League.create(folder / "league", deals=DEALS, seed="course")
        add_settings(self.league, 'late = "mark"')
        self.printed = []
        self.enrol(class_list(layout, self.people))

    def enrol(self, data):
        (self.folder / "class.csv").write_bytes(data)
        return self.league.import_entrants(self.folder / "class.csv")

    def group(self, labels):
        rows = [f"{person.name},{labels.get(person, '')}" for person in self.people]
        self.enrol("\n".join(["Name,Team", *rows]).encode())

    def download(self, week, special=None, *, more=(), layout=None):
        """Everyone hands in the weak bot, but for those who are `special`. None is nothing."""
        layout, files = layout or self.layout, dict.fromkeys(self.people, WEAK) | (special or {})
        hand_ins = [HandIn(person, own) for person, own in files.items() if own] + list(more)
        name = f"{layout}-{week}-{len(hand_ins)}" + ("" if layout == "github" else ".zip")
        return saved(self.folder / name, download(layout, week, hand_ins))

    def grades(self, **options):
        options = {"against": "random", "marks": "random=100", "jobs": 1} | options
        return self.league.grades(**options)

    def expect(self, special):
        """Each person's status, lateness and mark. All the others fail with the weak bot."""
        graded = self.grades()
        right = dict.fromkeys(self.people, FAILS) | special
        assert {row.name: (row.status, row.late, row.mark) for row in graded.entrants} == {
            person.name: grade for person, grade in right.items()
        }
        return graded

    def end_week(self, special):
        self.printed.append(self.expect(special).to_dict())

    def submit(self, person, text):
        (self.folder / "mended.py").write_text(text)
        self.league.submit(self.folder / "mended.py", name=person.name)


def week_of_equal_files(term):
    """Six hand in one file, a folder holds two bots, and --deals means what it says."""
    *six, torn = term.people[:7]
    path = term.download(1, dict.fromkeys(six, STRONG) | {torn: TWO_BOTS})
    [refused] = [row for row in term.league.collect(path).entrants if row.status == "refused"]
    assert "collect(entry=" in refused.notes[0]
    report = term.league.collect(path, entry={refused.hand_in: "second.py"})
    assert (report.assignment, report.new_assignment) == ("1", False)
    few = term.grades(deals=30).to_dict()
    graded = term.expect(dict.fromkeys([*six, torn], PASSES))
    assert len({row.against["random"].score for row in graded.entrants if row.mark}) == 1
    assert term.grades(deals=30).to_dict() == few
    term.printed.append(graded.to_dict())


def week_of_corrections(term):
    """One is absent, a wrong --match is corrected, and collecting again rolls nothing back."""
    absent, uploader, mended, wronged, nicknamed, _, torn = term.people[:7]
    stray = HandIn(Student(99, "Quentin", "Xu"), STRONG)
    special = {absent: None, mended: BROKEN, wronged: None, nicknamed: None, torn: TWO_BOTS}
    path = term.download(2, special, more=[stray])
    report = term.league.collect(path)
    assert (report.assignment, report.new_assignment) == ("2", True)
    [sender] = [row.hand_in for row in report.entrants if row.status == "unmatched"]
    upload(term.league, uploader.name, BOT)
    term.submit(mended, BOT)
    term.league.collect(path, match={sender: wronged.name})
    term.league.collect(path, match={sender: nicknamed.name})
    passing = dict.fromkeys([uploader, mended, nicknamed, torn], PASSES)
    term.end_week(passing | {absent: MISSING, wronged: MISSING})


def week_of_groups(term):
    """A list with moved numbers is refused, and one member hands in for each group."""
    moved = [person._replace(number=person.number + 1) for person in term.people]
    rows = [f"{person.name},{person.sid}" for person in moved]
    if term.layout != "github":  # whose list has no student numbers
        with pytest.raises(ArenaError, match="Nothing was imported"):
            term.enrol("\n".join(["Name,Student ID", *rows]).encode())
    a, b, c, d = term.people[:4]
    term.group({a: "Group 2", b: "Group 2", c: "Group 3", d: "Group 3"})
    term.league.collect(term.download(3, {a: STRONG, b: None, c: None, d: STRONG}))
    term.end_week(dict.fromkeys([a, b, c, d], PASSES))


def week_of_other_groups(term):
    """Group 2 is now other people, Group 3 has split, and the wrong download is taken back."""
    a, _, c, d, e, f = term.people[:6]
    term.group({e: "Group 2", f: "Group 2"})
    assert term.grades().to_dict() == term.printed[-1]
    before = term.league.entrants().to_dict()
    assert all(row["bot"] == row["alias"] for row in before["entrants"] if row["team"])
    term.league.collect(term.download(9, dict.fromkeys([a, c, d], STRONG) | {f: None}))
    assert term.league.undo().assignment_removed
    assert term.league.entrants().to_dict() == before
    term.league.collect(term.download(4, {c: STRONG, d: BROKEN, e: None, f: None}))
    term.end_week({c: PASSES, d: REFUSED, e: MISSING, f: MISSING})
    term.group({})


def week_of_deadlines(term):
    """Gradescope's times, an extension afterwards, a repair, and going back."""
    tardy, excused, mended, undecided = term.people[:4]
    term.league.add_assignment("five", deadline=datetime(2026, 4, 7).astimezone())
    special = {tardy: None, excused: None, mended: BROKEN, undecided: STRONG}
    term.league.collect(term.download(5, special, layout="gradescope"))
    a_week_on = download("gradescope", 6, [HandIn(tardy, STRONG), HandIn(excused, STRONG)])
    with pytest.raises(ArenaError, match="could be more of assignment"):
        term.league.collect(saved(term.folder / "more.zip", a_week_on))
    term.league.collect(term.folder / "more.zip", assignment="five")
    term.submit(mended, BOT)
    [on_time] = [r.version for r in term.league.entrants().entrants if r.name == undecided.name]
    upload(term.league, undecided.name, BOT)
    term.expect({tardy: LATE, excused: LATE, mended: PASSES, undecided: LATE})
    term.league.extend(excused.name, "2026-04-13 12:00")
    term.league.extend(tardy.name, "2026-04-09 12:00")  # which is not enough
    choose_version(term.league, undecided.name, on_time)
    term.end_week({tardy: LATE, excused: PASSES, mended: PASSES, undecided: PASSES})


def week_of_gambling(term):
    """One hands in a bot again and again, and goes back. A late download comes too."""
    gambler, honest, tardy = term.people[:3]
    special = {honest: {"bot.py": BOT}, tardy: None}
    term.league.collect(term.download(6, special))
    first, *_ = [upload(term.league, gambler.name, f"{BOT}# {n}\n") for n in range(3)]
    term.league.collect(
        term.download(6, special, more=[HandIn(tardy, STRONG, late=True)]), late=True
    )
    choose_version(term.league, gambler.name, first.version)
    graded = term.expect({gambler: PASSES, honest: PASSES, tardy: LATE})
    rows = {row.name: row for row in graded.entrants}
    assert rows[gambler.name].against == rows[honest.name].against
    assert rows[gambler.name].version == first.version + 3  # it starts in the table with no games
    term.printed.append(graded.to_dict())


@pytest.mark.parametrize(
    ("layout", "size"),
    [
        pytest.param("canvas", 8, marks=pytest.mark.slow),
        pytest.param("moodle", 60, marks=pytest.mark.corpus),
        *(pytest.param(layout, 9, marks=pytest.mark.corpus) for layout in LAYOUTS),
    ],
)
def test_six_weeks(layout, size, tmp_path):
    term = Term(tmp_path, layout, size)
    league = term.league
    week_of_equal_files(term)
    week_of_corrections(term)
    week_of_groups(term)
    week_of_other_groups(term)
    week_of_deadlines(term)
    week_of_gambling(term)

    assignments = league.assignments().assignments
    assert [row.name for row in assignments] == ["1", "2", "3", "4", "five", "6"]
    assert [size - row.handed_in for row in assignments] == [0, 2, 0, 2, 0, 0]
    for assignment, printed in zip(assignments, term.printed, strict=True):
        again = term.grades(assignment=assignment.name)
        assert list(map(graded_part, again.to_dict()["entrants"])) == list(
            map(graded_part, printed["entrants"])
        )
        assert again.run.games == 0

    league.site(tmp_path / "site", sample=1)
    pages = [page.read_text() for page in (tmp_path / "site").rglob("*.html")]
    public = "".join(pages) + json.dumps(list(league.export()), ensure_ascii=False)
    for person in term.people:
        assert not any(text in public for text in (person.last, person.email, person.login))
    assert league.verify().problems == []


def graded_part(row):
    """Later downloads may have taught more of a person's ids."""
    return [row[key] for key in ("name", "team", "status", "version", "late", "against", "mark")]
