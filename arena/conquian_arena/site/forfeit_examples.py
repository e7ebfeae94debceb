"""Examples of each way in which a bot has forfeited."""

from dataclasses import replace
from typing import NamedTuple

from conquian_arena.records.bots import BotVersion
from conquian_arena.reports.listing import GameRow, game_row
from conquian_arena.site.overview import Overview
from conquian_arena.store import Store

_MOST_MESSAGES = 5  # of one kind


class ForfeitExamples(NamedTuple):
    kind: str
    total: int
    messages: list[tuple[GameRow, int]]  # the first game with each, and how many had it


def forfeit_examples(store: Store, overview: Overview, bot: BotVersion) -> list[ForfeitExamples]:
    """Find a bot's forfeits among the games that its card counts, the commonest first."""
    found, counted = [], overview.selection(bot)
    for kind, total in overview.card(bot).forfeits_by_kind.items():
        games = store.games.by_message(replace(counted, forfeit=kind), _MOST_MESSAGES)
        found.append(ForfeitExamples(kind, total, [(game_row(game), n) for game, n in games]))
    return found
