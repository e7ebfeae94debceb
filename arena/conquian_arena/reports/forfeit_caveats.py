"""What forfeits and suspensions add to a comparison of bots, or leave of it."""

from collections.abc import Collection

from conquian_arena.ranking.results import counts_by_bot
from conquian_arena.records.totals import Totals
from conquian_arena.reports.words import count

SPOILING_SHARE = 0.5  # with this share of the games forfeited, a score says little about play


def verdict_on(totals: Totals, bots: Collection[int], finding: str, advice: str = "") -> str:
    """`finding` and `advice`, if none of these versions forfeited or was suspended.

    Otherwise the advice is to fix that. After a suspension or mostly forfeits, nothing is found.
    """
    counts, versions = counts_by_bot(totals.games, bots), {bot.id: bot for bot in totals.versions}
    faults, forfeited = [], 0.0
    for id, own in counts.items():
        name = versions[id].name
        if own.forfeits:
            faults.append(f"{name} forfeited {own.forfeits:,} of {count(own.games, 'game')}.")
            forfeited += own.forfeits / own.games
        if versions[id].suspension is not None:
            faults.append(f"{name} was suspended.")
    if not faults:
        return f"{finding} {advice}".rstrip()
    if forfeited >= SPOILING_SHARE or any(versions[id].suspension is not None for id in bots):
        return " ".join([*faults, "Fix that and play again, before you compare them."])
    return " ".join([finding, *faults, "Forfeits count as losses, so fix that first."])
