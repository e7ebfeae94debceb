"""The list of a league's assignments."""

from dataclasses import dataclass
from datetime import datetime

from conquian_arena.league.deadlines import Deadlines
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.outcomes import outcomes
from conquian_arena.records.moments import format_moment
from conquian_arena.reports.base import Row, Tabular, json_fields, json_names
from conquian_arena.reports.display import Cell, Display, Grid, Name


@dataclass(frozen=True)
class AssignmentRow:
    name: str
    deadline: str | None  # ISO 8601
    handed_in: int  # the people for whom anything came, even if it was refused


@dataclass(frozen=True, repr=False)
class AssignmentList(Tabular):
    assignments: list[AssignmentRow]  # the oldest first

    def rows(self) -> list[Row]:
        """A row for each assignment."""
        return list(map(json_fields, self.assignments))

    def columns(self) -> list[str]:
        return json_names(AssignmentRow)

    def display(self) -> Display:
        if not self.assignments:
            ways = "`conquian collect DOWNLOAD` or `conquian assignments add NAME`"
            return Display(notes=[f"This league has no assignments yet. Start one with {ways}."])
        rows: list[list[Cell]] = [
            [Name(row.name), _shown(row.deadline), str(row.handed_in)] for row in self.assignments
        ]
        return Display(grids=[Grid(("Assignment", "Deadline", "Handed in"), rows, left=(0, 1))])


def _shown(deadline: str | None) -> str:
    return format_moment(datetime.fromisoformat(deadline)) if deadline else ""


def assignment_list(league: LeagueFolder) -> AssignmentList:
    deadlines, rows = Deadlines(league), []
    for assignment in deadlines.assignments.values():
        deadline = deadlines.usual(assignment.id)
        handed_in = sum(bool(each.bot or each.refusal) for each in outcomes(league, assignment))
        written = deadline.isoformat() if deadline else None
        rows.append(AssignmentRow(assignment.name, written, handed_in))
    return AssignmentList(rows)
