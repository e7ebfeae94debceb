"""Takes back the latest `collect` or import of a class list."""

from dataclasses import dataclass

from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.outcomes import settle_all
from conquian_arena.records.moments import format_timestamp
from conquian_arena.reports.base import Row, Tabular, json_fields, json_names
from conquian_arena.reports.display import Display
from conquian_arena.reports.words import count


@dataclass(frozen=True, repr=False)
class Undone(Tabular):
    command: str  # collect or import
    time: str  # when it was given
    assignment: str | None  # what it collected for
    assignment_removed: bool
    entrants_removed: int  # people and teams whom it had added

    def rows(self) -> list[Row]:
        """One row."""
        return [json_fields(self)]

    def columns(self) -> list[str]:
        return json_names(self)

    def display(self) -> Display:
        notes = [f"Took back the {self.command} of {self.time}."]
        if self.assignment_removed:
            notes.append(f"Assignment {self.assignment} is gone.")
        elif self.assignment is not None:
            notes.append(f"Assignment {self.assignment} stays, with any other hand-ins.")
        if self.entrants_removed:
            notes.append(f"Removed {count(self.entrants_removed, 'entrant')} whom it had added.")
        return Display(notes=[" ".join(notes)])


def undo(league: LeagueFolder) -> Undone:
    """What was done since stands. Versions and their games stay stored, but out of the table."""
    store = league.store
    with league.submitting(), store.database.transaction(write=True):
        if (batch := store.batches.latest()) is None:
            raise ArenaError("There is no `collect` or `entrants import` to take back.")
        names = {assignment.id: assignment.name for assignment in store.assignments.all()}
        store.batches.take_back(batch)
        settle_all(league)
        register = league.register()
        active = {id for r in store.hand_ins.all() for id in (r.sender, r.owner)}
        active |= {upload.sender for upload in store.uploads.with_status("waiting")}
        added = [register[id] for id in map(int, batch.added("entrants")) if id not in active]
        for entrant in added:
            register.forget(entrant)
        left = {assignment.id for assignment in store.assignments.all()}
    return Undone(
        command=batch.command,
        time=format_timestamp(batch.time),
        assignment=names.get(batch.assignment or 0),
        assignment_removed=batch.assignment is not None and batch.assignment not in left,
        entrants_removed=len(added),
    )
