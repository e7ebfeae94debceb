"""Seats each bot with each baseline, for `grades` and `run --against`."""

from collections.abc import Iterable, Sequence

from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.hand_ins import Assignment
from conquian_arena.scheduling.seating import Group


def against_baselines(
    league: LeagueFolder,
    assignment: Assignment | None,
    bots: Iterable[BotVersion],
    baselines: Sequence[BotVersion],
) -> list[Group]:
    """The groups in which a bot has the first place, and one baseline has all the others.

    They are dealt the assignment's cards. A league of pairs with no entrants has no class to grade
    alike, so there they are the round robin's own.
    """
    store, others = league.store, league.settings.rules.players - 1
    shares_deals = others > 1 or bool(store.entrants.all())
    key, groups = assignment.id if assignment else 0, []
    with store.database.transaction(write=True):
        for bot in bots:
            if bot not in baselines:
                deal_set = store.deal_sets.for_version(key, bot.id) if shares_deals else 0
                groups += [Group((bot.id, *[each.id] * others), deal_set) for each in baselines]
    return groups
