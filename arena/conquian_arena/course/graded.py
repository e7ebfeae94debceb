"""Whose bots an assignment grades, and what to call their authors."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from conquian_arena.course.entrant_list import ID_FIELDS, EntrantRow, entrant_row
from conquian_arena.intake import name_key
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.outcomes import outcomes
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.entrants import LASTING_IDS, Entrant
from conquian_arena.records.hand_ins import Assignment


class Candidate(NamedTuple):
    """A person who is to get a grade."""

    row: EntrantRow
    label: str  # their name, and more if they have a namesake
    listed_as: dict[str, str]  # by class list column
    bot: BotVersion | None  # None if they have nothing to grade


def candidates(league: LeagueFolder, assignment: Assignment | None) -> list[Candidate]:
    """Everyone, by name. In a league with no entrants, each bot stands for its author."""
    if not (entrants := league.store.entrants.all()):
        bots = [bot for bot in league.store.bots.all() if bot.current and not bot.is_example]
        return list(map(_unowned, bots))
    labels, found = told_apart(entrants), []
    for outcome in outcomes(league, assignment):
        person = outcome.person
        bot = outcome.bot if outcome.status in ("playing", "suspended") else None
        found.append(Candidate(entrant_row(outcome), labels[person.id], dict(person.columns), bot))
    return found


def graded_bots(people: Sequence[Candidate]) -> list[BotVersion]:
    """Their bots. A team's comes once."""
    return list(dict.fromkeys(person.bot for person in people if person.bot))


def told_apart(entrants: Sequence[Entrant]) -> dict[int, str]:
    """Each entrant's name, by id. A namesake's is followed by an id, or else by their alias."""
    bearers = Counter(name_key(entrant.name) for entrant in entrants if not entrant.removed)
    labels = {}
    for entrant in entrants:
        labels[entrant.id] = entrant.name
        if bearers[name_key(entrant.name)] > 1:
            ids = (entrant.ids[kind] for kind in LASTING_IDS if kind in entrant.ids)
            labels[entrant.id] += f" ({next(ids, entrant.alias)})"
    return labels


def _unowned(bot: BotVersion) -> Candidate:
    row = EntrantRow(
        name=bot.name,
        alias=bot.name,
        bot=bot.name,
        version=bot.version,
        status="playing" if bot.playing else "retired" if bot.retired else "suspended",
        team=None,
        late=False,
        refusal=None,
        **dict.fromkeys(ID_FIELDS),
    )
    return Candidate(row, bot.name, {}, None if bot.retired else bot)
