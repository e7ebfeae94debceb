"""Lifts every sanction that keeps a bot or an entrant out."""

from conquian_arena.errors import Refusal
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.register import described


def reinstate(league: LeagueFolder, name: str) -> tuple[str, bool]:
    """Who was meant, and whether they had been out."""
    register = league.register()
    if not register.meaning(name) and (removed := register.removed_called(name)):
        if len(removed) > 1:
            raise Refusal(f"{name} could be {described(removed)}. Say which by the alias.")
        return register.restore(removed[0]).name, True
    if register.meaning(name) and (entrant := register.find(name)).disqualified:
        register.update(entrant, disqualified=False)
        for version in league.store.bots.versions(entrant.bot or ""):
            if version.current:
                league.store.bots.reinstate(version)
        return entrant.name, True
    bot = league.current(name)
    league.store.bots.reinstate(bot)
    if bot.entrant is not None and league.current(name).retired:
        owner = register[bot.entrant]
        raise Refusal(
            f"{bot.name} is the bot of {owner.name}, and stays out while they are disqualified or "
            "removed, or while a team's bot plays for them. `conquian entrants` shows which."
        )
    return bot.name, not bot.playing
