"""Whether a hand-in is late, by its assignment's deadline and the extensions as they are now."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from conquian_arena.errors import Refusal, for_page
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.settings import Settings
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.hand_ins import HandInRecord
from conquian_arena.records.moments import format_moment


class Deadlines:
    """As they were when it was made."""

    def __init__(self, league: LeagueFolder) -> None:
        self._settings = league.settings
        self._extensions = league.store.assignments.extensions()
        self.assignments = {each.id: each for each in league.store.assignments.all()}
        self.latest = max(self.assignments, default=0)

    def usual(self, assignment: int) -> datetime | None:
        own = self.assignments[assignment].deadline if self.assignments else None
        return own or (self._settings.deadline if assignment == self.latest else None)

    def extended(self, assignment: int, entrants: Iterable[int | None]) -> datetime | None:
        """The latest deadline that any of these entrants has."""
        granted = [self._extensions.get((assignment, id or 0)) for id in entrants]
        return max(filter(None, [self.usual(assignment), *granted]), default=None)

    def is_late(self, record: HandInRecord) -> bool:
        """What was on time stays so. Where the time is not known, any extension covers it."""
        if record.late is False:
            return False
        usual, deadline = self.usual(record.assignment), self._of(record)
        if record.sent is None:
            return bool(record.late) and deadline == usual
        if deadline and record.sent <= deadline.timestamp():
            return False
        return bool(record.late or usual)

    def note(self, record: HandInRecord) -> str:
        """What to say of a late hand-in that was taken."""
        deadline = self._of(record)
        return _late_note(deadline) if deadline else "It is late."

    def refusal(self, record: HandInRecord) -> str | None:
        """Why it does not count, if it is too late. Where there is no deadline, it is marked."""
        refuses = self._settings.late == "refuse" and record.route != "earlier"
        if refuses and (usual := self.usual(record.assignment)) and self.is_late(record):
            return _late_refusal(self._of(record) or usual)
        return None

    def _of(self, record: HandInRecord) -> datetime | None:
        return self.extended(record.assignment, (record.owner, *record.people))


def deadline_for(league: LeagueFolder, owner: Entrant | None = None) -> datetime | None:
    """The latest assignment's, with any extension. A team has the latest of any of its members."""
    deadlines = Deadlines(league)
    if owner is None or deadlines.usual(deadlines.latest) is None:
        return deadlines.usual(deadlines.latest)
    entrants = (owner, *league.register().members(owner))
    return deadlines.extended(deadlines.latest, [entrant.id for entrant in entrants])


def announced_settings(league: LeagueFolder) -> Settings:
    """The settings as entrants are told them, with the deadline of the latest assignment."""
    return replace(league.settings, deadline=deadline_for(league))


def lateness(settings: Settings, sent: datetime) -> str | None:
    """For a bot with no entrant: a note if it is late. Raises Refusal if the league refuses it."""
    if settings.deadline is None or sent <= settings.deadline:
        return None
    if settings.late == "refuse":
        raise Refusal(_late_refusal(settings.deadline))
    return _late_note(settings.deadline)


def _late_note(deadline: datetime) -> str:
    return f"It is late: the deadline was {format_moment(deadline)}."


def _late_refusal(deadline: datetime) -> str:
    advice = for_page(
        "Ask your organiser for more time.",
        otherwise="The organiser can give more time with `conquian entrants extend`, or set "
        'late = "mark" in league.toml.',
    )
    return f"it is late: the deadline was {format_moment(deadline)}. {advice}"
