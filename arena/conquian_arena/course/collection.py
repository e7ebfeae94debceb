"""The report of `collect`: what became of each hand-in of a download, and who has none."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, get_args

from rich.text import Text

from conquian_arena.reports.base import NOT_IN_JSON, Row, Tabular, json_fields, json_names
from conquian_arena.reports.display import Display, Grid, Name
from conquian_arena.terminal.console import plain
from conquian_arena.terminal.entries import print_outcome

Status = Literal["new", "updated", "unchanged", "late", "refused", "unmatched", "missing"]


@dataclass(frozen=True)
class Collected:
    """What became of one hand-in, or of an entrant who has none."""

    name: str  # of the entrant; of the sender, if unmatched
    alias: str | None
    status: Status  # late stands for new or updated
    version: int | None  # the one that plays, as of this assignment
    late: bool
    hand_in: str | None  # what the download calls it
    notes: tuple[str, ...]  # for a refusal, the reason
    label: str = field(repr=False, metadata=NOT_IN_JSON)  # the name, told from any namesake's


@dataclass(frozen=True, repr=False)
class Collection(Tabular):
    entrants: list[Collected]  # by name; a team has one row
    layout: str
    dry_run: bool
    assignment: str
    new_assignment: bool  # this download started it

    def rows(self) -> list[Row]:
        """A row for each hand-in, and for each entrant who has none."""
        return [json_fields(row) | {"notes": " ".join(row.notes)} for row in self.entrants]

    def columns(self) -> list[str]:
        return json_names(Collected)

    def display(self) -> Display:
        rows = [[Name(row.label), row.status, str(row.version or "")] for row in self.entrants]
        grid = Grid(("Entrant", "Status", "Version"), rows, left=(0, 1))
        return Display(grids=[grid], notes=[summary(self)])


def summary(collection: Collection) -> str:
    statuses = Counter(row.status for row in collection.entrants)
    counts = ", ".join(f"{statuses[s]} {s}" for s in get_args(Status) if statuses[s])
    verb = "starts" if collection.new_assignment else "is for"
    text = f"{counts or 'Nothing'} (layout: {collection.layout})."
    text += f" This download {verb} assignment {collection.assignment}."
    if collection.dry_run:
        text += " This was a dry run, so nothing has changed."
    return text


def show_collected(row: Collected) -> None:
    has_version = row.status in ("new", "updated", "unchanged", "late")
    subject = Text.assemble(
        (plain(row.label), "bold"),
        f" v{row.version}" if has_version else "",
        (" late" if row.late and row.status != "late" else "", "yellow"),
        (f"  from {plain(row.hand_in)}" if row.hand_in else "", "dim"),
    )
    print_outcome(row.status, subject, row.notes, below=True)
