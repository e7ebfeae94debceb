"""Which versions the standings list, which they rank, and which games count for them."""

from collections.abc import Sequence
from functools import cached_property

from conquian_arena.records.bots import BotVersion
from conquian_arena.records.tallies import DealTallies, GameTallies, Mask
from conquian_arena.records.totals import BotIds, Totals


class Eligibility:
    def __init__(self, totals: Totals, *, all_versions: bool = False) -> None:
        self._totals = totals
        retired = {bot.name for bot in totals.versions if bot.current and bot.retired}
        listed = (
            bot
            for bot in totals.versions
            if bot.name not in retired and (bot.current or all_versions)
        )
        self.listed: Sequence[BotVersion] = sorted(
            listed, key=lambda bot: (bot.name.casefold(), bot.name, -bot.version)
        )
        self.suspended = {bot.id for bot in totals.versions if bot.suspension is not None}
        self.ranked = {bot.id for bot in self.listed} - self.suspended

    def counts(self, bots: BotIds) -> bool:
        """Whether two ranked versions are among `bots`, and no suspended one."""
        return len(self.ranked.intersection(bots)) > 1 and self.suspended.isdisjoint(bots)

    @cached_property
    def games(self) -> GameTallies:
        return self._totals.games.where(self._counted(self._totals.games))

    @cached_property
    def deals(self) -> DealTallies:
        return self._totals.deals.where(self._counted(self._totals.deals))

    def _counted(self, tallies: GameTallies | DealTallies) -> Mask:
        """`counts`, for every tally at once."""
        met, disturbed = tallies.seats_held(self.ranked) > 1, tallies.seats_held(self.suspended) > 0
        return met & ~disturbed
