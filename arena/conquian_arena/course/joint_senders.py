"""Makes teams of people who hand in together, and parts them when they no longer do."""

from collections import Counter
from collections.abc import Sequence

from conquian_arena.errors import argument, quoted
from conquian_arena.intake.names import MAX_NAME
from conquian_arena.league.assignments import Teams
from conquian_arena.records.entrants import Entrant


class JointSenders:
    """Changes the `teams` of one assignment, and today's too if it `is_latest`."""

    def __init__(
        self, teams: Teams, groups: Sequence[Sequence[Entrant]], *, is_latest: bool
    ) -> None:
        self._teams = teams
        self._register = teams.register
        self._groups = groups  # the senders of each hand-in
        self._sent = Counter(id for group in groups for id in {person.id for person in group})
        self._is_latest = is_latest

    def part_old_teams(self) -> None:
        """For a site that names everyone in a group: end each team of its that has changed."""
        for group in self._groups:
            for person in group:
                team = self._teams.team_or_self(person)
                members = self._teams.people(team)
                if team.is_team and not team.listed and {p.id for p in group} != set(members):
                    self._move(members, None)

    def owner(self, group: Sequence[Entrant], notes: list[str]) -> Entrant | None:
        """They become a team, unless that could undo or displace something."""
        people = [self._register[id] for id in dict.fromkeys(person.id for person in group)]
        owners = {self._teams.recipient(person).id for person in people}
        teams = {self._teams.team_or_self(person).id for person in people}
        if len(owners) == 1 or len(teams) == 1:  # a team plays on without a disqualified member
            return self._register[(owners if len(owners) == 1 else teams).pop()]
        names = " & ".join(person.name for person in people)
        if not all(map(self._is_free, people)):
            aliases = " ".join(quoted(person.alias) for person in people)
            notes.append(
                f"{names} sent it together, but one has another hand-in or team, or is retired or "
                f"disqualified. To allow it: conquian entrants team NAME {aliases}, and collect "
                f"again with {argument('regroup', True)}."
            )
            return None
        notes.append("Its senders are now a team.")
        team = self._register.add(names[:MAX_NAME], is_team=True)
        self._move([person.id for person in people], team.id)
        return team

    def _is_free(self, person: Entrant) -> bool:
        if person.is_team or person.disqualified or self._teams.by_person.get(person.id):
            return False
        bot = self._register.current(person)
        return self._sent[person.id] == 1 and not (bot and bot.retired)

    def _move(self, people: Sequence[int], team: int | None) -> None:
        for id in people:
            self._teams.move(id, team)
            if self._is_latest:
                self._register.update(self._register[id], team=team)
