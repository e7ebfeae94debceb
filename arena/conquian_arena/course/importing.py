"""Brings the entrants up to date with a class list."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from conquian_arena.course.class_list import Listed
from conquian_arena.course.matching import Matcher, is_called
from conquian_arena.errors import ArenaError, for_caller
from conquian_arena.league.entrant_names import id_key, plain_words
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.register import Register, described
from conquian_arena.records.entrants import LASTING_IDS, Entrant, Sender

Change = Literal["added", "updated", "unchanged", "not listed"]

_ALIKE = 0.75  # the share of their letters that two spellings of one name have in common


class Imported(NamedTuple):
    entrant: Entrant
    change: Change


def import_class_list(league: LeagueFolder, rows: Sequence[Listed], label: str) -> list[Imported]:
    """All of it or none. Entrants whom it does not list stay as they are."""
    with league.store.batches.recording("import"):
        register = league.register()
        before = {person.id: person for person in register.people()}
        matches = Matcher(list(before.values())).match([row.person for row in rows])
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
        imported = []
        for id in listed:
            was, after = before.pop(id, None), register[id]
            change: Change = "added" if not was else "unchanged" if was == after else "updated"
            imported.append(Imported(after, change))
        league.store.facts.has_class_list.set(True)
        absent = (person for person in register.people() if person.id in before)
        return imported + [Imported(person, "not listed") for person in absent]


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
