"""A league's finals: who qualifies, and where each is kept."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from conquian._arena import rule_set
from conquian_arena.errors import ArenaError, UsageError
from conquian_arena.league.folder import FINALS, LeagueFolder
from conquian_arena.parsing.moments import now
from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.ratings import rate
from conquian_arena.ranking.score import Z95
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.export import without_own_words
from conquian_arena.records.finals import FinalRecord, final_from
from conquian_arena.records.games import GameRecord
from conquian_arena.scheduling.final_round_robin import round_robin_stages
from conquian_arena.scheduling.knockout import knockout_stages
from conquian_arena.scheduling.staged import Wanted

_FACT = "final"


def read_final(final: LeagueFolder) -> FinalRecord:
    try:
        return final_from(final.store.database.fact(_FACT))
    except (TypeError, LookupError, ValueError):
        raise ArenaError(
            f"The final in {final.folder} is damaged. Restore it from a copy."
        ) from None


def save_final(final: LeagueFolder, record: FinalRecord) -> None:
    final.store.database.set_fact(_FACT, asdict(record))


def stored_finals(league: LeagueFolder) -> dict[Path, FinalRecord]:
    """By folder, the oldest first."""
    records = {}
    for folder in league.finals():
        with LeagueFolder(folder) as final:
            records[folder] = read_final(final)
    return records


def first_dealt(finals: Mapping[Path, FinalRecord], folder: Path) -> Path:
    """The final that the one in `folder` is a replay of, or else `folder`."""
    return next(each for each, record in finals.items() if record.has_same_field(finals[folder]))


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


def apply_sanctions(league: LeagueFolder, final: LeagueFolder, record: FinalRecord) -> None:
    """Suspend the finalists that are out of the league, and bring back those reinstated there."""
    finalists = finalists_of(league, record)
    out = [seed for seed, bot in enumerate(finalists) if bot.retired or bot.suspension]
    with final.store.database.transaction(write=True):
        for seed, copy in enumerate(sorted(final.store.bots.all(), key=lambda bot: bot.id)):
            if seed in out and not copy.suspension:
                final.store.bots.suspend(copy, "It is out of the league.")
                record.withdrawn.append(seed)
            elif seed not in out and seed in record.withdrawn:
                final.store.bots.reinstate(copy)
                record.withdrawn.remove(seed)
        save_final(final, record)


def final_stages(final: LeagueFolder, record: FinalRecord, seconds: float) -> Iterator[Wanted]:
    """Yield the stages in order, and update `record`. Stored games are not played again."""
    store, ids = final.store, tuple(sorted(bot.id for bot in final.store.bots.all()))
    record.winner, record.clear = None, False
    if record.knockout:
        return knockout_stages(store, record, ids, record.budget)
    first = max(5, rule_set(final.settings.rules).default_deals // 10)
    return round_robin_stages(store, record, ids, first, seconds)


def check_final(league: LeagueFolder, final: LeagueFolder) -> list[str]:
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


def finalists_of(league: LeagueFolder, record: FinalRecord) -> list[BotVersion]:
    """By seed, and under the names that the league shows today."""
    versions = {bot.id: bot for bot in league.store.bots.all()}
    return [versions[id] for id in record.finalists]


def final_games(league: LeagueFolder, folder: Path, prefix: str) -> list[GameRecord]:
    """The game of a final that `prefix` names, then the rest of its deal; as they are shown."""
    with LeagueFolder(folder) as final:
        found = final.store.games.find(prefix, most=2)
        if len(found) != 1:
            return []
        entered = sorted(final.store.bots.all(), key=lambda bot: bot.id)
        bots = zip(entered, finalists_of(league, read_final(final)), strict=True)
        today = {then.name: bot for then, bot in bots}
        games = [*found, *(g for g in final.store.games.same_deal(found[0]) if g.id != found[0].id)]

    def shown(game: GameRecord) -> GameRecord:
        seats, forfeit = [today[name] for name in game.bots], game.forfeit
        if forfeit and seats[forfeit.seat].entrant and league.store.bots.audience == "public":
            forfeit = without_own_words(forfeit)
        names, versions = tuple(b.name for b in seats), tuple(b.version for b in seats)
        return game._replace(bots=names, versions=versions, forfeit=forfeit)

    return list(map(shown, games))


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
        top = len(bots)
    else:
        # Among entrants, the examples are only a yardstick.
        examples = examples and not league.register().entrants()
        bots = [bot for bot in totals.versions if bot.playing and (examples or not bot.is_example)]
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
        final.store.database.set_fact("predictable", league.store.database.fact("predictable"))
        for bot in finalists:
            final.take_copy(bot, league.snapshots, bot.name, bot.source)
        save_final(final, record)
    return folder
