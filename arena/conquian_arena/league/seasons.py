"""A new season: an old league's settings, entrants and bots, with a new secret and no games."""

from dataclasses import replace
from pathlib import Path

from conquian_arena.errors import log
from conquian_arena.intake import name_key
from conquian_arena.league import settings
from conquian_arena.league.folder import SETTINGS, LeagueFolder


def start_season(old: LeagueFolder, folder: Path) -> None:
    with LeagueFolder.drafting(folder, old.settings) as new:
        settings.copy_without_deadline(old.folder / SETTINGS, new.folder / SETTINGS)
        with new.store.database.transaction(write=True):
            _copy(old, new)
    if old.settings.deadline:
        log.info("The old deadline was left out. Set the new one in %s.", folder / SETTINGS)


def _copy(old: LeagueFolder, new: LeagueFolder) -> None:
    """A disqualification stands. Retired bots stay behind, and suspended ones start afresh."""
    keys = set()
    for bot in old.store.bots.all():
        if bot.current and not (bot.retired or bot.in_process):
            name = bot.id_name or bot.name
            new.take_copy(bot, old.snapshots, name, bot.source)
            keys.add(name_key(name))
    for entrant in sorted(old.store.entrants.all(), key=lambda each: not each.is_team):
        bot_key = entrant.bot if entrant.bot in keys else None
        new.store.entrants.add(replace(entrant, bot=bot_key, late=False, refusal=None))
    new.store.facts.has_class_list.set(old.store.facts.has_class_list.get())
