"""Brings the entrants up to date with a class list."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from conquian_arena.course.class_list import Listed
from conquian_arena.course.entrant_list import ID_FIELDS, EntrantRow, entrant_row
from conquian_arena.course.matching import Matcher, is_called
from conquian_arena.errors import ArenaError, for_caller
from conquian_arena.league.entrant_names import id_key, plain_words
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.outcomes import outcomes
from conquian_arena.league.register import Register, described
from conquian_arena.records.entrants import LASTING_IDS, Entrant, Sender
from conquian_arena.reports.base import Row, Tabular, json_fields, json_names
from conquian_arena.reports.display import Cell, Display, Grid, Name

Change = Literal["added", "updated", "unchanged", "not listed"]

_SHOWN = ("name", *ID_FIELDS, "team")
_ALIKE = 0.75  # the share of their letters that two spellings of one name have in common


@dataclass(frozen=True)
class ImportedRow(EntrantRow):
    was: dict[str, str | None]  # the old value of each name, id or team that changed
    change: Change


@dataclass(frozen=True, repr=False)
class Import(Tabular):
    entrants: list[ImportedRow]  # in the list's order, and then those whom it lacks
    dry_run: bool

    def rows(self) -> list[Row]:
        """A row for each person."""
        return [
            json_fields(row) | {"was": "; ".join(f"{k}: {v or ''}" for k, v in row.was.items())}
            for row in self.entrants
        ]

    def columns(self) -> list[str]:
        return json_names(ImportedRow)

    def display(self) -> Display:
        """What was read is shown, so that a wrong column or encoding is seen at once."""
        changed = [row for row in self.entrants if row.change != "unchanged"]
        kinds = [kind for kind in _SHOWN if any(getattr(r, kind) or kind in r.was for r in changed)]
        rows: list[list[Cell]] = [
            [row.change, *(Name(_old_and_new(row, kind)) for kind in kinds)] for row in changed
        ]
        headings = ["Change", *(kind.replace("_", " ").capitalize() for kind in kinds)]
        counts = Counter(row.change for row in self.entrants)
        notes = [", ".join(f"{number} {change}" for change, number in counts.items()) + "."]
        if counts["not listed"]:
            notes.append("Those not listed stay. `conquian entrants remove` takes one out.")
        if self.dry_run:
            notes.append("This was a dry run, so nothing has changed.")
        grids = [Grid(headings, rows, left=range(len(headings)))] if rows else []
        return Display(grids=grids, notes=notes)


def _old_and_new(row: ImportedRow, kind: str) -> str:
    new = getattr(row, kind)
    return f"{row.was[kind] or 'none'} → {new or 'none'}" if kind in row.was else new or ""


def import_class_list(
    league: LeagueFolder, rows: Sequence[Listed], label: str, *, dry_run: bool
) -> Import:
    """Import all of it or none. Entrants whom it does not list stay as they are."""
    rehearsal = league.store.database.rehearsal("entrants", "facts", "batches")
    with rehearsal if dry_run else nullcontext(), league.store.batches.recording("import"):
        before = {outcome.person.id: outcome for outcome in outcomes(league, None)}
        listed = _enter(league.register(), rows, label)
        league.store.facts.has_class_list.set(True)
        after = {outcome.person.id: outcome for outcome in outcomes(league, None)}
    report = []
    for id in [*listed, *(id for id in after if id not in listed)]:
        new = vars(entrant_row(after[id]))
        old = vars(entrant_row(before[id])) if id in before else new
        was = {kind: old[kind] for kind in _SHOWN if old[kind] != new[kind]}
        change: Change = "added"
        if id not in listed:
            change = "not listed"
        elif id in before:
            change = "unchanged" if before[id].person == after[id].person else "updated"
        report.append(ImportedRow(**new, was=was, change=change))
    return Import(report, dry_run)


def _enter(register: Register, rows: Sequence[Listed], label: str) -> dict[int, Listed]:
    """Add or update each person. Return their rows, by the entrant's id."""
    matches = Matcher(register.people()).match([row.person for row in rows])
    claims = Counter(match.entrant.id for match in matches if match.entrant)
    _refuse_moved_ids(rows, [match.entrant for match in matches], label)
    listed = {}
    for row, (entrant, rivals) in zip(rows, matches, strict=True):
        if rivals or (entrant and claims[entrant.id] > 1):
            raise ArenaError(
                f"{label}, line {row.line}: {row.person.name} could be "
                f"{described(rivals or filter(None, [entrant]))}, and so could another row or "
                "entrant. Nothing was imported. Give each their own id or address, with "
                + for_caller(
                    command="`conquian entrants edit ALIAS --id ID`", python="`edit_entrant`"
                )
                + ", and import again."
            )
        listed[_apply(register, entrant or register.add(row.person.name), row).id] = row
    register.regroup({id: row.team for id, row in listed.items() if row.team is not None})
    return listed


def _refuse_moved_ids(rows: Sequence[Listed], found: Sequence[Entrant | None], label: str) -> None:
    """Refuse a list that would give an entrant's id, and so their bot, to someone else."""
    renamed = [(r, e) for r, e in zip(rows, found, strict=True) if e and not is_called(e, r.person)]
    kept = {row.line for row, e in zip(rows, found, strict=True) if e and is_called(e, row.person)}
    elsewhere = {tuple(plain_words(row.person.name)) for row in rows if row.line not in kept}
    for row, entrant in renamed:
        shared = _shared_ids(entrant, row.person)
        # One id may be a running number. Two, or one of a site's own, are the same person's.
        is_unsure = len(shared) == 1 and shared[0] in ("student_id", "email", "login")
        has_moved = tuple(plain_words(entrant.name)) in elsewhere
        if shared and (has_moved or (is_unsure and not _could_be_renamed(entrant, row.person))):
            raise ArenaError(
                f"{label}, line {row.line}: it gives {entrant.name}'s id, "
                f"{row.person.ids[shared[0]]}, to {row.person.name}, who would get their bot and "
                "grades. Nothing was imported. If that column only numbers the rows, leave it out "
                + for_caller(command='with --id "".', python='with `id=""`.')
                + " If they are one person, change the name first with "
                + for_caller(command="`conquian entrants rename`.", python="`edit_entrant`.")
            )


def _shared_ids(entrant: Entrant, person: Sender) -> list[str]:
    both = [kind for kind in LASTING_IDS if kind in entrant.ids and kind in person.ids]
    return [kind for kind in both if id_key(entrant.ids[kind]) == id_key(person.ids[kind])]


def _could_be_renamed(entrant: Entrant, person: Sender) -> bool:
    """Whether the new name keeps an end of the old one or its look, or the old one was an id."""
    old, new = plain_words(entrant.name), plain_words(person.name)
    if not old or not new or entrant.name in entrant.ids.values():
        return True
    keeps_an_end = old[0] in new or old[-1] in new
    return keeps_an_end or SequenceMatcher(None, "".join(old), "".join(new)).ratio() >= _ALIKE


def _apply(register: Register, entrant: Entrant, row: Listed) -> Entrant:
    for other in register.with_id("moodle_id", row.person.ids.get("moodle_id", "")):
        if other.id != entrant.id:
            register.update(other, ids={k: v for k, v in other.ids.items() if k != "moodle_id"})
    entrant = register.rename(register[entrant.id], row.person.name, listed=True)
    # A list that has been through a spreadsheet has lost the zeros that a gradebook needs.
    whole = {id_key(id): id for id in entrant.ids.values() if id.startswith("0")}
    ids = {**entrant.ids, **{kind: whole.get(id, id) for kind, id in row.person.ids.items()}}
    columns = {**entrant.columns, **{head: whole.get(x, x) for head, x in row.columns.items()}}
    return register.update(entrant, ids=ids, columns=columns)
