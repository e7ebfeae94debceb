"""A new season: an old league's settings, entrants and bots, with a new secret and no games."""

from dataclasses import replace
from pathlib import Path

from conquian_arena.errors import log
from conquian_arena.intake import name_key
from conquian_arena.league import settings
from conquian_arena.league.assignments import CARRIED_OVER, Teams, find_assignment, start_assignment
from conquian_arena.league.folder import SETTINGS, LeagueFolder
from conquian_arena.records.hand_ins import HandInRecord


def start_season(old: LeagueFolder, folder: Path) -> None:
    with LeagueFolder.drafting(folder, old.settings) as new:
        settings.copy_without_deadline(old.folder / SETTINGS, new.folder / SETTINGS)
        with new.store.database.transaction(write=True):
            _copy(old, new)
        new.store.database.compact()
    if old.settings.deadline:
        log.info("The old deadline was left out. Set the new one in %s.", folder / SETTINGS)


def _copy(old: LeagueFolder, new: LeagueFolder) -> None:
    """Leave removed entrants and retired bots behind. Disqualifications stand; suspensions end."""
    everyone = old.store.entrants.all()
    entrants = [entrant for entrant in everyone if not entrant.removed]
    # A team's name, and the path of its bot, may be those of a member who was removed.
    gone = [(entrant.team, entrant) for entrant in everyone if entrant.removed and entrant.team]
    reduced = {team for team, _ in gone}
    copies = {}
    for bot in old.store.bots.all():
        if bot.current and not (bot.retired or bot.in_process):
            name, source = bot.id_name or bot.name, "" if bot.entrant in reduced else bot.source
            copies[name_key(name)] = new.take_copy(bot, old.snapshots, name, source)
    for entrant in sorted(entrants, key=lambda each: not each.is_team):
        new.store.entrants.add(replace(entrant, bot=entrant.bot if entrant.bot in copies else None))
    register = new.register()
    for team, person in gone:
        register.drop_mentions(register[team], person)
    teams = Teams(register)
    for owner in entrants:
        if copy := copies.get(owner.bot or ""):
            held = find_assignment(new, None) or start_assignment(new, CARRIED_OVER)
            record = HandInRecord(held.id, "earlier", 0, owner.id, owner.id, teams.people(owner))
            new.store.hand_ins.add(record._replace(version=copy.id))
    new.store.facts.has_class_list.set(old.store.facts.has_class_list.get())
