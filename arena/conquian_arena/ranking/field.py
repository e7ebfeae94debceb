"""Which versions a table lists, which it ranks, and which games count for them."""

from collections.abc import Iterator, Sequence

from conquian_arena.records.bots import Entrant
from conquian_arena.records.totals import DealTally, GameTally, Lineup, Totals


class Field:
    def __init__(self, totals: Totals, *, all_versions: bool = False) -> None:
        self._totals = totals
        retired = {bot.name for bot in totals.entrants if bot.current and bot.retired}
        listed = (
            bot
            for bot in totals.entrants
            if bot.name not in retired and (bot.current or all_versions)
        )
        self.listed: Sequence[Entrant] = sorted(
            listed, key=lambda bot: (bot.name.casefold(), bot.name, -bot.version)
        )
        self.suspended = {bot.id for bot in totals.entrants if bot.suspension is not None}
        self.ranked = {bot.id for bot in self.listed} - self.suspended

    def counts(self, table: Lineup) -> bool:
        """Two ranked versions met here, and no suspended one disturbed them."""
        return len(self.ranked.intersection(table)) > 1 and self.suspended.isdisjoint(table)

    def games(self) -> Iterator[GameTally]:
        return (tally for tally in self._totals.games if self.counts(tally.seats))

    def deals(self) -> Iterator[DealTally]:
        return (tally for tally in self._totals.deals if self.counts(tally.lineup))
