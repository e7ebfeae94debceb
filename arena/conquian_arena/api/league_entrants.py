"""The methods of `League` that keep its people and teams."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from conquian_arena.api.league_access import LeagueAccess
from conquian_arena.api.options import (
    AnyPath,
    checked_moment,
)
from conquian_arena.course.class_list import read_class_list
from conquian_arena.course.entrant_list import EntrantList, Import, entrant_list, import_report
from conquian_arena.course.importing import import_class_list
from conquian_arena.errors import ArenaError, UsageError
from conquian_arena.intake.names import person_name
from conquian_arena.league.deadlines import deadline_for, extend
from conquian_arena.league.folder import SETTINGS
from conquian_arena.league.register import Register


class EntrantMethods(LeagueAccess):
    def entrants(self) -> EntrantList:
        """Every person, with their alias, team and bot."""
        with self._reading() as league:
            return entrant_list(league.register())

    def add_entrants(
        self, *names: str, id: str | None = None, email: str | None = None
    ) -> EntrantList:
        if (id or email) and len(names) > 1:
            raise UsageError("--id and --email are one person's. Add that person by themselves.")
        with self._changing_entrants() as register:
            return entrant_list(register, [register.enrol(name, _ids(id, email)) for name in names])

    def import_entrants(
        self,
        file: AnyPath,
        *,
        name: str | None = None,
        id: str | None = None,
        email: str | None = None,
        login: str | None = None,
        team: str | None = None,
        encoding: str | None = None,
    ) -> Import:
        """Add or update everyone on a class list. The options name its columns."""
        columns = {"name": name, "id": id, "email": email, "login": login, "team": team}
        listed = read_class_list(Path(file), columns, encoding)
        with self._open() as league:
            imported = import_class_list(league, listed, str(file))
            return import_report(league.register(), imported)

    def edit_entrant(
        self,
        entrant: str,
        *,
        name: str | None = None,
        alias: str | None = None,
        id: str | None = None,
        email: str | None = None,
        bot: str | None = None,
    ) -> EntrantList:
        """Change a person's or a team's details, or give them a `bot` that has no owner."""
        with self._open() as league, league.store.database.transaction(write=True):
            register = league.register()
            found = register.set_ids(register.find(entrant), _ids(id, email))
            if bot is not None:
                found = register.assign(found, league.current(bot))
            if name is not None:
                found = register.rename(found, name, listed=True)
            if alias is not None:
                found = register.set_alias(found, alias)
            return entrant_list(register, [found])

    def join_team(self, team: str, *names: str) -> EntrantList:
        """Put people in a team, which is made if it is new. Any member's hand-in is the team's."""
        with self._changing_entrants() as register:
            if register.with_alias(team):
                team = register.find(team).name
            return entrant_list(register, [register.join(team, list(map(register.find, names)))])

    def leave_team(self, *names: str) -> EntrantList:
        with self._changing_entrants() as register:
            left = [register.update(register.find(name), team=None) for name in names]
            return entrant_list(register, left)

    def disqualify(self, *names: str) -> EntrantList:
        """Bar people or teams. Their bots leave the table, and their hand-ins are refused."""
        with self._changing_entrants() as register:
            barred = [register.update(register.find(name), disqualified=True) for name in names]
            return entrant_list(register, barred)

    def extend(self, entrant: str, until: datetime | str) -> datetime:
        """Give a person or a team a later deadline. Returns the one that they now have."""
        with self._open() as league:
            if league.settings.deadline is None:
                raise ArenaError(
                    f"This league has no deadline. Set one in {self.folder / SETTINGS}."
                )
            found = league.register().find(entrant)
            extend(league, found, checked_moment("The new deadline", until))
            return deadline_for(league, found) or league.settings.deadline

    def remove_entrants(self, *names: str) -> list[str]:
        """Take people or teams off the lists, and their bots out of play. Returns their names."""
        with self._changing_entrants() as register:
            found = list(map(register.find, names))
            for entrant in found:
                register.remove(entrant)
            return [entrant.name for entrant in found]

    @contextmanager
    def _changing_entrants(self) -> Iterator[Register]:
        """All of the changes are made, or none."""
        with self._open() as league, league.store.database.transaction(write=True):
            yield league.register()


def _ids(id: str | None, email: str | None) -> dict[str, str]:
    given = {"student_id": id, "email": email}
    return {kind: person_name(value) for kind, value in given.items() if value}
