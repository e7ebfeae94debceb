"""Plays the games that a lasting league lacks."""

import math
from collections.abc import Sequence

from conquian_arena.league.folder import SETTINGS, LeagueFolder
from conquian_arena.league.settings import MAX_DEALS, write_deals
from conquian_arena.records.runs import RunSummary
from conquian_arena.scheduling.round_robin import RoundRobin
from conquian_arena.scheduling.run import Runner
from conquian_arena.scheduling.seating import Group
from conquian_arena.scheduling.timed import TimedRoundRobin


def play_missing(
    league: LeagueFolder,
    runner: Runner,
    groups: Sequence[Group] | None,
    deals: int | None,
    seconds: float = math.inf,
) -> RunSummary:
    """Play the round robin, or only these `groups`. Hold the league's lock.

    A whole round robin that goes deeper than the league's setting raises that setting.
    """
    store, rules, usual = league.store, league.settings.rules, league.settings.deals
    if groups is None:
        wanted = [bot for bot in store.bots.all() if bot.playing]
    else:
        seated = {bot for group in groups for bot in group.bots}
        wanted = [bot for bot in store.bots.all() if bot.id in seated and not bot.suspension]
    able = {bot.id for bot in league.leave_out_outdated(wanted)}
    if groups is not None:
        groups = [group for group in groups if able.issuperset(group.bots)]
    timed = None
    if seconds < math.inf:
        timed = TimedRoundRobin(store, rules, deals or MAX_DEALS, groups, seconds, able)
    schedule = timed or RoundRobin(store, rules, deals or usual, groups, able)
    if not schedule.bots:
        return RunSummary()

    def save_depth() -> None:
        depth = timed.level if timed else deals or usual
        if depth > usual and groups is None:
            write_deals(league.folder / SETTINGS, depth)

    if not timed:  # saved at the start, so that the next run finishes one that was killed
        return runner.play(league, schedule, on_start=save_depth)
    summary = runner.play(league, schedule)
    save_depth()
    return summary
