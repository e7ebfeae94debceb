"""Finding and starting assignments, and who was in which team for each."""

from collections import defaultdict
from datetime import datetime
from itertools import count

from conquian_arena.errors import ArenaError, UsageError, did_you_mean
from conquian_arena.intake import name_key
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.register import Register, checked_name
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.hand_ins import Assignment

CARRIED_OVER = "0"  # the assignment that holds the last season's bots, so that the next is 1


def find_assignment(league: LeagueFolder, name: str | None) -> Assignment | None:
    """The one of this name. With no name, the latest, if there is any."""
    known = league.store.assignments.all()
    if name is None:
        return known[-1] if known else None
    if found := assignment_called(league, name):
        return found
    raise ArenaError(
        f"This league has no assignment called {name[:100]!r}."
        f"{did_you_mean(name, [each.name for each in known])} `conquian assignments` lists them."
    )


def assignment_called(league: LeagueFolder, name: str) -> Assignment | None:
    key = name_key(name.strip())
    return next((a for a in league.store.assignments.all() if name_key(a.name) == key), None)


def assignment_or_first(league: LeagueFolder, name: str | None) -> Assignment:
    """As `find_assignment`, but a league that has none gets its first."""
    with league.store.database.transaction(write=True):
        return find_assignment(league, name) or start_assignment(league)


def assignment_at(league: LeagueFolder, moment: float) -> Assignment:
    """The one that was the latest at this time. The first takes all that came before it."""
    latest = assignment_or_first(league, None)
    known = league.store.assignments.all()
    return next((a for a in reversed(known) if a.started <= moment or a == known[0]), latest)


def start_assignment(
    league: LeagueFolder, name: str | None = None, deadline: datetime | None = None
) -> Assignment:
    """End the latest, and start the next. With no `name`, it is called by its number."""
    assignments = league.store.assignments
    with league.store.database.transaction(write=True):
        if known := assignments.all():
            fix_terms(league, league.register(), known[-1])
        numbers = map(str, count(sum(each.name != CARRIED_OVER for each in known) + 1))
        if name is None:
            name = next(number for number in numbers if not assignment_called(league, number))
        added = assignments.add(unused_name(league, name))
        return assignments.save(added._replace(deadline=deadline))


def edit_assignment(
    league: LeagueFolder, old_name: str, name: str | None, deadline: datetime | None
) -> None:
    assignment = assignment_or_first(league, old_name)
    if name is not None and name != assignment.name:
        assignment = assignment._replace(name=unused_name(league, name))
    league.store.assignments.save(assignment._replace(deadline=deadline or assignment.deadline))


def fix_terms(league: LeagueFolder, register: Register, assignment: Assignment) -> Assignment:
    """Keep the teams and league.toml's deadline as they are now, unless that has been done."""
    if assignment.teams is not None:
        return assignment
    deadline = assignment.deadline or league.settings.deadline
    teams = Teams(register).by_person
    return league.store.assignments.save(assignment._replace(deadline=deadline, teams=teams))


def unused_name(league: LeagueFolder, name: str) -> str:
    if taken := assignment_called(league, name):
        raise UsageError(
            f"There is an assignment called {taken.name} already. Choose another name, or change "
            "that one with `conquian assignments edit`."
        )
    return checked_name(name)


class Teams:
    """The teams of an assignment, or with none those of today. A newer person has today's."""

    def __init__(self, register: Register, assignment: Assignment | None = None) -> None:
        self.register = register
        self.by_person = {person.id: person.team for person in register.people()}
        if assignment and assignment.teams:
            self.by_person |= assignment.teams
        self._members: defaultdict[int | None, set[int]] = defaultdict(set)
        for person, team in self.by_person.items():
            self._members[team].add(person)

    def team_or_self(self, entrant: Entrant) -> Entrant:
        return self.register[self.by_person.get(entrant.id) or entrant.id]

    def recipient(self, entrant: Entrant) -> Entrant:
        """Whose bot this entrant's hand-in is for. A disqualified member cannot send a team's."""
        return entrant if entrant.disqualified else self.team_or_self(entrant)

    def people(self, owner: Entrant) -> tuple[int, ...]:
        return tuple(sorted(self._members[owner.id])) if owner.is_team else (owner.id,)

    def move(self, person: int, team: int | None) -> None:
        self._members[self.by_person.get(person)].discard(person)
        self._members[team].add(person)
        self.by_person[person] = team
