"""Whether an entry is late, and what becomes of it then."""

from datetime import datetime
from typing import Literal

from conquian_arena.errors import Refusal
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.moments import format_moment

# When it was handed in, or else what a course site says of that.
Sent = datetime | Literal["on time", "late", "unknown"]


def extend(league: LeagueFolder, entrant: Entrant, until: datetime) -> None:
    with league.store.database.transaction(write=True):
        known = league.store.facts.extensions.get()
        league.store.facts.extensions.set(known | {str(entrant.id): until.isoformat()})


def deadline_for(league: LeagueFolder, owner: Entrant | None) -> datetime | None:
    """The deadline with any extension. A team has the latest of any of its members."""
    usual = league.settings.deadline
    if usual is None or owner is None:
        return usual
    known = league.store.facts.extensions.get()
    ids = [str(each.id) for each in (owner, *league.register().members(owner))]
    return max([usual, *(datetime.fromisoformat(known[id]) for id in ids if id in known)])


def lateness(league: LeagueFolder, owner: Entrant | None, sent: Sent) -> str | None:
    """A note on a late entry, or None. Raises Refusal if the league refuses it.

    A course site does not say how late a hand-in is, so any extension covers that.
    """
    deadline = deadline_for(league, owner)
    if deadline is None:
        return None
    on_time = sent <= deadline if isinstance(sent, datetime) else sent != "late"
    if on_time or (sent == "late" and deadline != league.settings.deadline):
        return None
    passed = f"the deadline was {format_moment(deadline)}"
    if league.settings.late == "refuse":
        raise Refusal(
            f"it is late: {passed}. The organiser can give more time with `conquian entrants "
            'extend`, or set late = "mark" in league.toml.'
        )
    return f"It is late: {passed}."
