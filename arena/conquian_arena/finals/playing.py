"""Plays a league's final, for `League.final`."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, comb, inf

from conquian._arena import rule_set
from conquian_arena.errors import argument, log
from conquian_arena.finals.report import Final, final_result
from conquian_arena.finals.stored import apply_sanctions, final_stages, read_final, save_final
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.runs import RunSummary
from conquian_arena.scheduling.run import Runner
from conquian_arena.scheduling.staged import Staged, Wanted

_USUAL_DEPTH = 5  # the default budget, in ordinary round robins between the finalists
_LEAST_PAIRINGS = 6  # in that budget, since a small final is as close as a large one
_USUAL_TIME = 600.0  # seconds; with the default budget, since a legal bot may be very slow
_NO_LIMIT = 10**9


def play_final(
    league: LeagueFolder,
    final: LeagueFolder,
    runner: Runner,
    *,
    deals: int,
    games: int | None,
    seconds: float,
) -> Final:
    """Play what the final lacks, within a budget of `games` and of `seconds`."""
    with final.running():
        store, record, rules = final.store, read_final(final), final.settings.rules
        asked = games or (_NO_LIMIT if seconds < inf else 0)
        # Only a larger budget reopens a final, and it goes on with the same cards.
        more_time = record.ran_out and asked > store.games.count() and seconds > record.ran_out
        if record.finished and asked <= record.budget and not more_time:
            return replace(final_result(league, final), run=RunSummary())
        apply_sanctions(league, final, record)
        bots = store.bots.all()
        if record.knockout:
            record.budget = record.budget or deals
            games = 4 * record.budget * len(bots)
        else:
            pairings = max(comb(len(bots), 2), _LEAST_PAIRINGS)
            usual = _USUAL_DEPTH * max(deals, rule_set(rules).default_deals) * pairings * 2
            stored = 0 if record.budget == _NO_LIMIT else record.budget
            record.budget = games = max(asked, stored) or usual
            if games == usual and not asked:
                seconds = _USUAL_TIME

        def saving() -> Iterator[Wanted]:
            record.finished = False
            for stage in final_stages(final, record, seconds):
                save_final(final, record)
                yield stage
            record.finished = True
            save_final(final, record)

        summary = runner.play(final, Staged(store, bots, saving(), games, seconds))
        if record.ran_out and not record.clear:
            more = argument("time", f"{ceil(record.ran_out / 20)}m")
            log.info("Its time ran out. To play on, give it longer, as with %s.", more)
        return replace(final_result(league, final), run=summary)
