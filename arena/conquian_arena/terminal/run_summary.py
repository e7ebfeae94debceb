"""What a run has to say when it ends: who forfeited, why, and what to do next."""

import os
from contextlib import suppress

from conquian_arena.errors import quoted
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.runs import Forfeits, RunSummary
from conquian_arena.reports.words import SHORT_ID, count, duration
from conquian_arena.terminal.console import note, plain


def show_summary(summary: RunSummary, league_flag: str, *, own_bots: bool) -> None:
    """Print how a run went. `debug` is suggested only for `own_bots`, not for a league's."""
    note(f"Played {count(summary.games, 'game')} in {duration(summary.seconds)}.")
    for bot, forfeits in summary.forfeits.items():
        note("\n" + _forfeits(bot, forfeits, league_flag, own_bots))
    for bot, reason in summary.suspensions.items():
        note(
            f"\n{bot.name} is suspended. {reason}\nTo lift that, submit it again or run: "
            f"conquian reinstate {quoted(bot.name)}{league_flag}"
        )
    if summary.forfeits or summary.suspensions:
        note("")


def _forfeits(bot: BotVersion, forfeits: Forfeits, league_flag: str, own: bool) -> str:
    id, place, first = forfeits.game[:SHORT_ID], forfeits.place, forfeits.first
    which = f"game {id}" if forfeits.count == 1 else f"{forfeits.count:,} games, such as {id}"
    lines = [
        f"{bot.name} forfeited {which} ({first.kind}{f' at {place}' if place else ''}):",
        first.message,
        f"See it:    conquian replay {id}{league_flag}",
    ]
    if own and bot.program.entry and os.path.isabs(bot.source):
        path = bot.source
        with suppress(ValueError):  # on Windows, it may be on another drive
            path = min(path, os.path.relpath(path), key=len)
        lines.append(f"Debug it:  conquian debug {id} {quoted(path)}{league_flag}")
    return "\n".join(map(plain, lines))
