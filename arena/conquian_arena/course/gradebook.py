"""The marks as a file that the class's own site imports.

The columns follow Canvas's lib/gradebook_importer.rb, and Moodle's importgradeslib.php for a
grading worksheet. Moodle's gradebook, like other sites, asks which column is which.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from conquian_arena.course.class_list_columns import PARTICIPANT, worksheet_columns
from conquian_arena.course.entrant_list import EntrantRow
from conquian_arena.reports.base import Row, Tabular
from conquian_arena.reports.display import Cell, Display, Grid

_WORKSHEET = ("Grade", "Last modified (grade)")
_OTHER_IDS = ("student_id", "email", "login", "github_login")


class Marked(NamedTuple):
    person: EntrantRow
    listed_as: Mapping[str, str]  # by class list column
    mark: float


@dataclass(frozen=True, repr=False)
class Gradebook(Tabular):
    entrants: list[Row]

    def rows(self) -> list[Row]:
        """A row for each person, under the site's headings."""
        return [{heading: row.get(heading) for heading in self.columns()} for row in self.entrants]

    def columns(self) -> list[str]:
        return list(self.entrants[0]) if self.entrants else []

    def display(self) -> Display:
        rows: list[list[Cell]] = [
            ["" if value is None else str(value) for value in row.values()] for row in self.rows()
        ]
        return Display(grids=[Grid(self.columns(), rows, left=range(len(self.columns())))])


def gradebook(people: Sequence[Marked], title: str) -> Gradebook:
    """`title` heads the marks, where the site lets us choose."""
    headings = list(dict.fromkeys(heading for each in people for heading in each.listed_as))
    if any(each.person.canvas_id for each in people):
        return Gradebook([_for_canvas(each, title) for each in people])
    if worksheet := worksheet_columns(headings):
        return Gradebook([_for_worksheet(each, headings, worksheet[0]) for each in people])
    if not headings and any(each.person.moodle_id for each in people):
        return Gradebook([_for_moodle_download(each) for each in people])
    ids = [kind for kind in _OTHER_IDS if any(getattr(each.person, kind) for each in people)]
    rows = []
    for person, listed_as, mark in people:
        known = {heading: listed_as.get(heading) for heading in headings}
        known = known or {kind: getattr(person, kind) for kind in ("name", *ids)}
        rows.append({**known, _unlike(known, title): mark})
    return Gradebook(rows)


def _for_canvas(each: Marked, title: str) -> Row:
    """Canvas wants just these columns in this order, and takes any other for an assignment."""
    person, listed_as, mark = each
    row = {
        "Student": listed_as.get("Student", person.name),
        "ID": person.canvas_id,
        "SIS User ID": person.student_id,
        "SIS Login ID": listed_as.get("SIS Login ID", person.login),
        "Section": listed_as.get("Section"),
    }
    return {**row, _unlike(row, title): mark}


def _for_worksheet(each: Marked, headings: Sequence[str], grade: str) -> Row:
    """An Identifier's number is new in each assignment, and its word is not."""
    row: Row = {heading: each.listed_as.get(heading) for heading in headings}
    for heading, value in each.listed_as.items():
        if each.person.moodle_id and (listed := PARTICIPANT.fullmatch(value)):
            row[heading] = value[: listed.start(1)] + each.person.moodle_id
            break
    # An empty date means what Moodle's dash does, and a spreadsheet takes it for no formula.
    row = {heading: None if value == "-" else value for heading, value in row.items()}
    return {**row, grade: each.mark}


def _for_moodle_download(each: Marked) -> Row:
    """A worksheet in English, for a class that has no list."""
    person, (grade, modified) = each.person, _WORKSHEET
    identifier = person.moodle_id and f"Participant {person.moodle_id}"
    return {"Identifier": identifier, "Full name": person.name, grade: each.mark, modified: None}


def _unlike(headings: Iterable[str], title: str) -> str:
    return f"{title} mark" if title in headings else title
