"""The games that the page of a bot or a pairing lists, and its examples of forfeits."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil
from typing import Literal, NamedTuple

from conquian_arena.records.bots import BotVersion
from conquian_arena.reports.cells import Counted
from conquian_arena.reports.listing import GameRow, game_row
from conquian_arena.site.overview import Overview
from conquian_arena.store import Selection, Store

PAGE_SIZE = 24  # whole deals, with two, three or four seats
_RESULTS: tuple[Literal["win", "draw", "loss"], ...] = ("win", "draw", "loss")
_MOST_MESSAGES = 5  # of one kind


@dataclass(frozen=True)
class GamePage:
    rows: Sequence[GameRow]
    total: int  # of which `rows` are a page, or a static site's sample
    reviewed: Collection[str]  # the ids of the league's reviewed games
    page: int = 1
    only: str = ""  # a result, or "forfeit"

    @property
    def pages(self) -> int:
        return max(1, ceil(self.total / PAGE_SIZE))


def page_of(
    store: Store,
    selection: Selection,
    counts: Counted,
    reviewed: Collection[str],
    *,
    page: int,
    only: str,
) -> GamePage:
    """One page of the selected games, or the nearest page that there is.

    The total is from the `counts` that the page also shows, so that the two agree during a run.
    """
    results = dict(zip(_RESULTS, (counts.wins, counts.draws, counts.losses), strict=True))
    if result := next((result for result in _RESULTS if result == only), None):
        selection, total = replace(selection, result=result), results[result]
    elif only == "forfeit":
        selection, total = replace(selection, forfeit="any"), counts.forfeits
    else:
        only, total = "", sum(results.values())
    empty = GamePage((), total, reviewed, only=only)
    page = min(max(page, 1), empty.pages)
    skip = (page - 1) * PAGE_SIZE
    games = islice(store.games.select(selection, skip=skip), min(PAGE_SIZE, total - skip))
    return replace(empty, rows=list(map(game_row, games)), page=page)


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
