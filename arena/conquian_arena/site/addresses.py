"""Where the pages of bots, of pairings and of the grid are."""

from collections.abc import Container
from math import ceil

from conquian_arena.ranking.pairings import Pair
from conquian_arena.site.overview import Overview

_MOST_CELLS = 2_000  # on one page of the grid


class Addresses:
    """Gives addresses by a bot's number, its first version's id, since names hold anything.

    A pairing has a page for each side. Given `with_games`, the others have one for both.
    """

    def __init__(self, overview: Overview, with_games: Container[Pair] | None = None) -> None:
        first = {bot.name: bot.id for bot in overview.totals.versions if bot.version == 1}
        self.numbers = {bot.name: first[bot.name] for bot in overview.listed.values()}
        self.by_number = {self.numbers[bot.name]: bot for bot in overview.listed.values()}
        self._ids = {bot.name: id for id, bot in overview.listed.items()}
        self._with_games = with_games
        # The grid's rows are shared evenly between its pages.
        rows = len(overview.ranked)
        rows_a_page = max(_MOST_CELLS // max(rows, 1), 1)
        parts = max(ceil(rows / rows_a_page), 1)
        self.grid_parts = [range(n * rows // parts, (n + 1) * rows // parts) for n in range(parts)]

    def bot(self, name: str) -> str | None:
        """The address of a bot's page. A retired bot has none."""
        return f"bots/{self.numbers[name]}.html" if name in self.numbers else None

    def pairing(self, name: str, other: str) -> str:
        """The page that speaks for `name`."""
        first, second = self.numbers[name], self.numbers[other]
        if first > second and not self.has_games(name, other):
            first, second = second, first
        return f"pairings/{first}-{second}.html"

    def has_games(self, name: str, other: str) -> bool:
        if self._with_games is None:
            return True
        a, b = self._ids[name], self._ids[other]
        return (min(a, b), max(a, b)) in self._with_games

    def grid(self, rank: int) -> str:
        """The page of the grid that has the row of this rank."""
        part = next((n for n, rows in enumerate(self.grid_parts, 1) if rank <= rows.stop), 1)
        return "head-to-head.html" if part == 1 else f"head-to-head-{part}.html"
