"""A league's finals: who qualifies, and where each is kept."""

import math
import shutil
from collections.abc import Iterator, Sequence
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


def open_final(
    league: LeagueFolder,
    top: int,
    named: Sequence[str],
    *,
    knockout: bool,
    examples: bool,
    deals: int,
) -> LeagueFolder:
    """The newest final, if it is the one that is asked for; or else a new one.

    The same finalists never get a second draw of the cards.
    """
    request: dict[str, object] = {"top": top, "named": list(named), "examples": examples}
    request |= {"deals": deals} if knockout else {}
    with league.submitting():
        finalists, close_call = _qualifiers(league, top, named, examples)
        ids = [bot.id for bot in finalists]
        for folder in league.finals()[-1:]:
            with LeagueFolder(folder) as last:
                record = read_final(last)
            resumed = record.request == request and not record.finished
            same = record.finalists == ids and record.request.get("deals") == request.get("deals")
            if record.knockout == knockout and (resumed or same):
                return LeagueFolder(folder)
        record = FinalRecord(ids, request, knockout, now().isoformat(), close_call)
        return LeagueFolder(_create(league, finalists, record))


def final_stages(final: LeagueFolder, record: FinalRecord, seconds: float) -> Iterator[Wanted]:
    """From the start, filling in `record`. Those that are stored cost nothing."""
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
                f"{out[0]} is retired or suspended. `conquian reinstate` brings it back."
            )
        top = len(bots)
    else:
        bots = [bot for bot in totals.versions if bot.playing and (examples or not bot.is_example)]
        if len(bots) > top and (unrated := [bot.name for bot in bots if bot.id not in ratings]):
            raise ArenaError(
                f"{unrated[0]} has no rating yet, so it could not qualify. Play its games first: "
                "conquian run"
            )
    bots.sort(key=lambda bot: ratings[bot.id].rank if bot.id in ratings else math.inf)
    if len(bots[:top]) < seats:
        raise UsageError(f"A final needs at least {seats} bots, and this has {len(bots[:top])}.")
    if len(bots) <= top:
        return bots, None
    last, first_out = ratings[bots[top - 1].id], ratings[bots[top].id]
    close = last.mu - first_out.mu <= Z95 * math.hypot(last.sigma, first_out.sigma)
    return bots[:top], (bots[top - 1].id, bots[top].id) if close else None


def _create(league: LeagueFolder, finalists: list[BotVersion], record: FinalRecord) -> Path:
    """It appears whole or not at all. Its cards are as secret as the league's own."""
    home = league.folder / FINALS
    number = 1 + max((int(folder.name) for folder in league.finals()), default=0)
    shutil.rmtree(draft := home / "draft", ignore_errors=True)
    seed = f"final {number} {league.secret.hex()}"
    with LeagueFolder.create(draft, league.settings, seed) as final:
        final.store.database.set_fact("predictable", league.store.database.fact("predictable"))
        for bot in finalists:
            final.take_copy(bot, league.snapshots, bot.name, bot.source)
        save_final(final, record)
    return draft.rename(home / str(number))
