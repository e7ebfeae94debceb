"""The games that entrants may see: none whose cards could be dealt again."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.export import only_for
from conquian_arena.records.games import GameRecord
from conquian_arena.store import Selection

WITHHELD = "This deal is not shown while its cards may be dealt again"


def is_withheld(league: LeagueFolder, deal: Sequence[GameRecord]) -> bool:
    """Whether the league has entrants, and these games of one deal lack a rotation or grade them.

    It does not matter who is playing now: a replaced, retired or suspended version can come back.
    """
    store, first = league.store, deal[0]
    may_recur = len(deal) < first.rules.players or store.deal_sets.is_secret(first.id)
    return may_recur and bool(store.entrants.all())


def without_withheld(league: LeagueFolder, games: Iterable[GameRecord]) -> Iterator[GameRecord]:
    """Yield the games that may be shown. Each deal's stored games must come together."""
    for _, same_deal in groupby(games, _deal_and_lineup):
        if not is_withheld(league, deal := list(same_deal)):
            yield from deal


def _deal_and_lineup(game: GameRecord) -> object:
    """In grading, many lineups are given one deal."""
    return game.deal, sorted(zip(game.bots, game.versions, strict=True))


def own_game(league: LeagueFolder, bot: BotVersion, prefix: str) -> GameRecord | None:
    """A game of any version of `bot`, with what is private to it."""
    found = league.store.games.find(prefix, most=2, details=True)
    if len(found) != 1 or bot.name not in found[0].bots:
        return None
    return only_for(found[0], bot.name, found[0].bots)


def own_games(league: LeagueFolder, bot: BotVersion) -> Iterator[GameRecord]:
    """Every game of this version that may be shown, with what is private to it."""
    games = league.store.games.select(Selection({bot.id}), details=True)
    return (only_for(game, bot.name, game.bots) for game in without_withheld(league, games))


def exported_games(league: LeagueFolder, bot: str | None, *, details: bool) -> Iterator[GameRecord]:
    """Yield every game; or those of `bot`, with no details but its own."""
    if bot is None:
        games = league.store.games.select(Selection(), details=details)
        # Every bot's details are for the organiser alone, so nothing is withheld with them.
        yield from games if details else without_withheld(league, games)
        return
    owned = {each.name for each in league.store.bots.all() if each.entrant is not None}
    versions = league.versions(bot)
    games = league.store.games.select(Selection({each.id for each in versions}), details=details)
    for game in without_withheld(league, games):
        yield only_for(game, versions[0].name, owned)
