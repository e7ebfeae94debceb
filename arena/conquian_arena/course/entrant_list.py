"""The list of a league's people, each with their bot."""

from collections.abc import Sequence
from dataclasses import dataclass

from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.outcomes import PersonOutcome, Status, outcomes
from conquian_arena.records.entrants import Entrant
from conquian_arena.reports.base import Row, Tabular, json_fields, json_names
from conquian_arena.reports.display import Cell, Display, Grid, Name, Style, Styled

STATUS_STYLES: dict[str, Style] = {
    "missing": "yellow",
    "refused": "red",
    "suspended": "red",
    "retired": "dim",
    "disqualified": "red",
}


@dataclass(frozen=True)
class EntrantRow:
    name: str
    alias: str
    bot: str | None  # its name in the standings
    version: int | None
    status: Status
    team: str | None
    late: bool
    refusal: str | None  # of the latest hand-in; an earlier version may still be playing
    student_id: str | None
    email: str | None
    login: str | None
    github_login: str | None
    canvas_id: str | None
    moodle_id: str | None


ID_FIELDS = json_names(EntrantRow)[json_names(EntrantRow).index("student_id") :]


def entrant_row(outcome: PersonOutcome) -> EntrantRow:
    person, team, bot = outcome.person, outcome.team, outcome.bot
    ids = {kind: person.ids.get(kind) for kind in ID_FIELDS} | {"moodle_id": outcome.moodle_id}
    return EntrantRow(
        name=person.name,
        alias=person.alias,
        bot=bot.name if bot else None,
        version=bot.version if bot else None,
        status=outcome.status,
        team=team.name if team else None,
        late=outcome.late,
        refusal=outcome.refusal,
        **ids,
    )


@dataclass(frozen=True, repr=False)
class EntrantList(Tabular):
    entrants: list[EntrantRow]

    def rows(self) -> list[Row]:
        """A row for each person."""
        return list(map(json_fields, self.entrants))

    def columns(self) -> list[str]:
        return json_names(EntrantRow)

    def display(self) -> Display:
        if not self.entrants:
            ways = "`conquian entrants import FILE` or `conquian collect DOWNLOAD`"
            return Display(notes=[f"This league has no entrants yet. Make them with {ways}."])
        headings = ["Name", "Id", "Public name", "Team", "Version", "Status"]
        rows: list[list[Cell]] = [
            [
                Name(row.name),
                Name(next(filter(None, (getattr(row, kind) for kind in ID_FIELDS)), "")),
                row.bot or row.alias,
                Name(row.team or ""),
                str(row.version or ""),
                Styled(row.status, STATUS_STYLES.get(row.status, ""), status_remarks(row)),
            ]
            for row in self.entrants
        ]
        if not any(row.team for row in self.entrants):
            team = headings.index("Team")
            del headings[team]
            for cells in rows:
                del cells[team]
        return Display(grids=[Grid(headings, rows, left=range(len(headings)))])


def status_remarks(row: EntrantRow) -> str:
    remarks = ", late" if row.late else ""
    if row.refusal is not None and row.status in ("playing", "suspended"):
        remarks += ", newer refused"
    return remarks


def entrant_list(league: LeagueFolder, entrants: Sequence[Entrant] | None = None) -> EntrantList:
    """Everyone; or these `entrants`, with a team's members in its place."""
    found = outcomes(league, None)
    if entrants is not None:
        ids = {entrant.id for entrant in entrants}
        found = [each for each in found if each.person.id in ids or each.person.team in ids]
    return EntrantList(list(map(entrant_row, found)))
