"""The finals that a league holds. Each is a league of its own, with a record of its stages."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

from conquian._arena import rule_set
from conquian_arena.errors import ArenaError
from conquian_arena.finals.knockout import knockout_stages
from conquian_arena.finals.record import FinalRecord, final_from
from conquian_arena.finals.round_robin import round_robin_stages
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.export import without_own_words
from conquian_arena.records.games import GameRecord
from conquian_arena.scheduling.staged import Wanted


def read_final(final: LeagueFolder) -> FinalRecord:
    try:
        return final_from(final.store.facts.final.get())
    except (TypeError, LookupError, ValueError):
        raise ArenaError(
            f"The final in {final.folder} is damaged. Restore it from a copy."
        ) from None


def save_final(final: LeagueFolder, record: FinalRecord) -> None:
    final.store.facts.final.set(asdict(record))


def stored_finals(league: LeagueFolder) -> dict[Path, FinalRecord]:
    """Read the record of each final, by its folder, the oldest first."""
    records = {}
    for folder in league.finals():
        with LeagueFolder(folder) as final:
            records[folder] = read_final(final)
    return records


def first_dealt(finals: Mapping[Path, FinalRecord], folder: Path) -> Path:
    """The final that the one in `folder` is a replay of, or else `folder`."""
    return next(each for each, record in finals.items() if record.has_same_field(finals[folder]))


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


def finalists_of(league: LeagueFolder, record: FinalRecord) -> list[BotVersion]:
    """List the finalists by seed, under the names that the league shows today."""
    versions = {bot.id: bot for bot in league.store.bots.all()}
    return [versions[id] for id in record.finalists]


def final_games(
    league: LeagueFolder, folder: Path, prefix: str, *, details: bool = False
) -> list[GameRecord]:
    """The game of a final that `prefix` names, then the rest of its deal; as they are shown."""
    with LeagueFolder(folder) as final:
        found = final.store.games.find(prefix, most=2, details=details)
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
