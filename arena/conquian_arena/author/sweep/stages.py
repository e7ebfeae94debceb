"""The stages of a sweep: a race between variants of one bot, against the same opponents."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from time import monotonic

import numpy as np

from conquian_arena.author.sweep.race import FRESH_SHARE, Race, Scores
from conquian_arena.ranking.results import deal_shares
from conquian_arena.records.totals import BotIds
from conquian_arena.scheduling.staged import Wanted
from conquian_arena.store import Store


def sweep_stages(
    store: Store, race: Race, variants: BotIds, opponents: Sequence[BotIds], seconds: float
) -> Iterator[Wanted]:
    """Each of `opponents` fills the other seats. `race` has the result once these are played."""
    began, stages = monotonic(), race.stages()
    stage = next(stages)
    with suppress(StopIteration):
        while True:
            lineups = [(variants[index], *rest) for index in stage.variants for rest in opponents]
            until = began + seconds * (1 if stage.fresh else 1 - FRESH_SHARE)
            yield Wanted(dict.fromkeys(lineups, stage.deals), until)
            by_lineup = _scores(store, lineups, stage.deals)
            scores = by_lineup.reshape(len(stage.variants), len(opponents), -1).mean(axis=1)
            stage = stages.send(scores[:, ~np.isnan(scores).any(axis=0)])


def _scores(store: Store, lineups: list[BotIds], deals: range) -> Scores:
    """Of each lineup's first bot. A suspended one scores 0, and an unplayed deal is NaN."""
    suspended = {bot.id for bot in store.bots.all() if bot.suspension}
    seats = len(lineups[0])
    points = np.full((len(lineups), len(deals)), np.nan)
    for index, bots in enumerate(lineups):
        if bots[0] in suspended:
            points[index] = 0
            continue
        for deal, verdicts in store.games.whole_deals(bots, deals).items():
            points[index, deal - deals.start] = deal_shares(verdicts, [0]) / seats
    return points
