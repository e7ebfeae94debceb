"""Checks a league together with its finals."""

import math
from collections.abc import Callable
from dataclasses import replace

from conquian_arena.errors import ArenaError
from conquian_arena.finals.stored import final_stages, read_final
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.verify import Verification, verify
from conquian_arena.records.runs import Progress


def verify_with_finals(
    league: LeagueFolder, watch: Callable[[Progress], None], jobs: int | None = None
) -> Verification:
    own = verify(league, watch, jobs)
    if not own.snapshots:  # its database is damaged
        return own
    games, problems = own.games, list(own.problems)
    for folder in league.finals():
        try:
            with LeagueFolder(folder) as final:
                checked = verify(final, watch, jobs)
                games += checked.games
                found = checked.problems or _check_final(league, final)
        except ArenaError as error:
            found = [str(error)]
        problems += [f"Final {folder.name}: {problem}" for problem in found]
    return Verification(games, own.snapshots, problems)


def _check_final(league: LeagueFolder, final: LeagueFolder) -> list[str]:
    """Whether its bots are the league's, and its result is the one that its games give."""
    record, bots = read_final(final), sorted(final.store.bots.all(), key=lambda bot: bot.id)
    programs = {bot.id: bot.program for bot in league.store.bots.all()}
    if [programs.get(id) for id in record.finalists] != [bot.program for bot in bots]:
        return ["its bots are not the league's."]
    if not record.finished or record.suspended:  # nothing says at which stage a bot was suspended
        return []
    again = replace(record)
    for stage, _ in enumerate(final_stages(final, again, math.inf)):
        if not record.knockout and stage == len(record.stages):  # its time ran out here
            break
    same = (again.winner, again.clear) == (record.winner, record.clear)
    return [] if same else ["its result is not the one that its games give."]
