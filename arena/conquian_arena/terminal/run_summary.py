"""What a run has to say when it ends: who forfeited, why, and what to do next."""

import os
import shlex

from conquian_arena.hosting.start_errors import own_place
from conquian_arena.league.run import Summary
from conquian_arena.records.bots import Entrant
from conquian_arena.records.work import Played
from conquian_arena.terminal.console import note, plain
from conquian_arena.terminal.progress import duration

SHORT_ID = 8


def show_summary(summary: Summary, league_flag: str) -> None:
    games = f"{summary.games:,} game{'s' * (summary.games != 1)}"
    note(f"Played {games} in {duration(summary.seconds)}.")
    for entrant, game in summary.first_forfeits.items():
        note("\n" + _forfeit(entrant, game, summary.forfeits[entrant], league_flag))
    for entrant, reason in summary.suspensions.items():
        note(
            f"\n{entrant.name} is suspended. {reason}\nTo lift that, submit it again or run: "
            f"conquian reinstate {shlex.quote(entrant.name)}{league_flag}"
        )
    if summary.first_forfeits or summary.suspensions:
        note("")


def _forfeit(entrant: Entrant, game: Played, forfeits: int, league_flag: str) -> str:
    assert game.forfeit is not None
    id, log = game.id.hex()[:SHORT_ID], game.logs.get(game.forfeit.seat)
    place = own_place(log.trace) if log else None
    which = f"game {id}" if forfeits == 1 else f"{forfeits:,} games, such as {id}"
    lines = [
        f"{entrant.name} forfeited {which} ({game.forfeit.kind}{f' at {place}' if place else ''}):",
        game.forfeit.message,
        f"See it:    conquian replay {id}{league_flag}",
    ]
    if entrant.program.entry and os.path.isabs(entrant.source):
        path = min(entrant.source, os.path.relpath(entrant.source), key=len)
        lines.append(f"Debug it:  conquian debug {id} {shlex.quote(path)}{league_flag}")
    return "\n".join(map(plain, lines))
