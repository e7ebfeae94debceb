"""Who qualifies for a final, and whether they get a stored one or new cards."""

import math
from collections.abc import Sequence
from pathlib import Path

from conquian_arena.errors import ArenaError, UsageError
from conquian_arena.finals.record import FinalRecord
from conquian_arena.finals.stored import first_dealt, save_final, stored_finals
from conquian_arena.league.folder import FINALS, LeagueFolder
from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.ratings import rate
from conquian_arena.ranking.score import Z95
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.moments import now


def open_final(
    league: LeagueFolder,
    top: int,
    named: Sequence[str],
    *,
    knockout: bool,
    examples: bool,
    again: bool,
) -> LeagueFolder:
    """Open the stored final that is asked for, or else deal a new one.

    The same finalists get a second draw of the cards only with `again`.
    """
    request: dict[str, object] = {"top": top, "named": list(named), "examples": examples}
    with league.submitting():
        finals = stored_finals(league)

        def was_stopped(folder: Path) -> bool:
            """With `again`, only a replay counts, so that repeating that command resumes it."""
            is_replay = first_dealt(finals, folder) != folder
            return not finals[folder].finished and (is_replay or not again)

        # A stopped final goes on with its own finalists, even if the table has changed since.
        asked = [
            folder
            for folder, record in finals.items()
            if record.knockout == knockout and request.items() <= record.request.items()
        ]
        if asked and was_stopped(asked[-1]):
            return LeagueFolder(asked[-1])
        finalists, close_call = _qualifiers(league, top, named, examples)
        ids = [bot.id for bot in finalists]
        new = FinalRecord(ids, request, knockout, now().isoformat(), close_call)
        same = [folder for folder, record in finals.items() if record.has_same_field(new)]
        if same and (not again or was_stopped(same[-1])):
            return LeagueFolder(same[-1])
        return LeagueFolder(_create(league, finalists, new))


def _qualifiers(
    league: LeagueFolder, top: int, named: Sequence[str], examples: bool
) -> tuple[list[BotVersion], tuple[int, int] | None]:
    """The finalists by seed; and the last of them with the first one out, if those are close."""
    totals, seats = league.store.tallies.totals(), league.settings.rules.players
    ratings = rate(Eligibility(totals)).by_bot
    if named:
        bots = list(dict.fromkeys(map(league.current, named)))
        if out := [bot.name for bot in bots if not bot.playing]:
            raise ArenaError(
                f"{out[0]} is retired, suspended or disqualified. "
                "`conquian reinstate` brings it back."
            )
        for bot in bots:
            league.check_playable(bot)
        top = len(bots)
    else:
        # Among entrants, the examples are only a yardstick.
        examples = examples and not league.register().entrants()
        bots = [bot for bot in totals.versions if bot.playing and (examples or not bot.is_example)]
        bots = league.leave_out_outdated(bots)
        if len(bots) > top and (unrated := [bot.name for bot in bots if bot.id not in ratings]):
            raise ArenaError(
                f"{unrated[0]} has no rating yet, so it could not qualify. Play its games first: "
                "conquian run"
            )
    bots.sort(key=lambda bot: ratings[bot.id].rank if bot.id in ratings else math.inf)
    if len(bots[:top]) < seats:
        advice = "" if named or examples else " An example plays only if you name the finalists."
        raise UsageError(
            f"A final needs at least {seats} bots, and this has {len(bots[:top])}.{advice}"
        )
    if len(bots) <= top:
        return bots, None
    last, first_out = ratings[bots[top - 1].id], ratings[bots[top].id]
    close = last.mu - first_out.mu <= Z95 * math.hypot(last.sigma, first_out.sigma)
    return bots[:top], (bots[top - 1].id, bots[top].id) if close else None


def _create(league: LeagueFolder, finalists: list[BotVersion], record: FinalRecord) -> Path:
    """Make the next final's folder. Its cards are as secret as the league's own."""
    number = 1 + max((int(folder.name) for folder in league.finals()), default=0)
    folder = league.folder / FINALS / str(number)
    seed = f"final {number} {league.secret.hex()}"
    with LeagueFolder.drafting(folder, league.settings, seed) as final:
        final.store.facts.predictable.set(league.store.facts.predictable.get())
        for bot in finalists:
            final.take_copy(bot, league.snapshots, bot.name, bot.source)
        save_final(final, record)
    return folder
