"""The games that one page lists, for a bot or a pairing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil
from typing import Literal

from conquian_arena.reports.cells import Counted
from conquian_arena.reports.listing import GameRow, game_row
from conquian_arena.store import Selection, Store

PAGE_SIZE = 24  # whole deals, with two, three or four seats
_RESULTS: tuple[Literal["win", "draw", "loss"], ...] = ("win", "draw", "loss")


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
