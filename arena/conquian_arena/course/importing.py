"""Brings the entrants up to date with a class list."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from conquian_arena.course.class_list import Listed
from conquian_arena.course.matching import Matcher
from conquian_arena.errors import ArenaError, for_caller
from conquian_arena.league.entrant_names import id_key
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.register import Register, described
from conquian_arena.records.entrants import Entrant

Change = Literal["added", "updated", "unchanged", "not listed"]


class Imported(NamedTuple):
    entrant: Entrant
    change: Change


def import_class_list(league: LeagueFolder, rows: Sequence[Listed], label: str) -> list[Imported]:
    """All of it or none. Entrants whom it does not list stay as they are."""
    with league.store.database.transaction(write=True):
        register = league.register()
        before = {person.id: person for person in register.people()}
        matches = Matcher(list(before.values())).match([row.person for row in rows])
        claims = Counter(match.entrant.id for match in matches if match.entrant)
        imported = []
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
            after = _apply(register, entrant or register.add(row.person.name), row)
            was = before.pop(after.id, None)
            change: Change = "added" if not was else "unchanged" if was == after else "updated"
            imported.append(Imported(after, change))
        league.store.facts.has_class_list.set(True)
        absent = (person for person in register.people() if person.id in before)
        return imported + [Imported(person, "not listed") for person in absent]


def _apply(register: Register, entrant: Entrant, row: Listed) -> Entrant:
    for other in register.entrants() if "moodle_id" in row.person.ids else ():
        if other.id != entrant.id and other.ids.get("moodle_id") == row.person.ids["moodle_id"]:
            register.update(other, ids={k: v for k, v in other.ids.items() if k != "moodle_id"})
    entrant = register.rename(register[entrant.id], row.person.name, listed=True)
    # A list that has been through a spreadsheet has lost the zeros that a gradebook needs.
    whole = {id_key(id): id for id in entrant.ids.values() if id.startswith("0")}
    ids = {**entrant.ids, **{kind: whole.get(id, id) for kind, id in row.person.ids.items()}}
    columns = {**entrant.columns, **{head: whole.get(x, x) for head, x in row.columns.items()}}
    entrant = register.update(entrant, ids=ids, columns=columns)
    if row.team:
        register.join(row.team, [entrant])
    return register[entrant.id]
