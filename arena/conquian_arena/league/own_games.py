"""The games that a hosted league may show: none whose deal is still to be played."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from conquian_arena.league.finals import final_games
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.export import only_for
from conquian_arena.records.games import GameRecord
from conquian_arena.store import Selection


def is_withheld(league: LeagueFolder, prefix: str) -> bool:
    """Whether the game whose id starts so has cards that are due in another rotation."""
    deals = [league.store.games.same_deal(game) for game in league.store.games.find(prefix, most=2)]
    deals = deals or [final_games(league, folder, prefix) for folder in league.finals()]
    bots = league.store.bots.all()
    return any(deal and _is_due(deal, bots) for deal in deals)


def own_game(league: LeagueFolder, bot: BotVersion, prefix: str) -> GameRecord | None:
    """A game of any version of `bot`, with what is private to it."""
    found = league.store.games.find(prefix, most=2, details=True)
    if len(found) != 1 or bot.name not in found[0].bots:
        return None
    return only_for(found[0], bot.name, found[0].bots)


def own_games(league: LeagueFolder, bot: BotVersion) -> Iterator[GameRecord]:
    """Every game of this version, with what is private to it."""
    bots = league.store.bots.all()
    games = league.store.games.select(Selection({bot.id}), details=True)
    for _, same_deal in groupby(games, lambda game: game.deal):
        if not _is_due(deal := list(same_deal), bots):
            yield from (only_for(game, bot.name, game.bots) for game in deal)


def _is_due(deal: Sequence[GameRecord], bots: Iterable[BotVersion]) -> bool:
    if len(deal) == deal[0].rules.players:
        return False
    playing = {(bot.name, bot.version) for bot in bots if bot.playing}
    return playing.issuperset(zip(deal[0].bots, deal[0].versions, strict=True))
