"""What the pages say of a league as a whole, read at one moment."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from conquian_arena.league.store import Table
from conquian_arena.ranking.card import BotCard, BotCards
from conquian_arena.ranking.field import Field
from conquian_arena.ranking.head_to_head import Meeting, Pair, meetings
from conquian_arena.ranking.standings import Standings, standings
from conquian_arena.records.bots import Entrant
from conquian_arena.records.totals import Lineup, Totals


class Progress(NamedTuple):
    """The games that are scheduled for the bots now playing, and how many of them are stored."""

    played: int
    planned: int

    @property
    def unfinished(self) -> bool:
        return self.played < self.planned


def progress(entrants: Iterable[Entrant], tables: Iterable[Table]) -> Progress:
    playing = {entrant.id for entrant in entrants if entrant.playing}
    seated = [table for table in tables if playing.issuperset(table.lineup)]
    return Progress(
        sum(table.games for table in seated),
        sum(table.planned * len(table.lineup) for table in seated),
    )


class Overview:
    """It holds no connection, so threads may share it. Ratings are worked out on first use.

    A name may hold any character, so addresses use a bot's number: the id of its first version.
    """

    def __init__(self, totals: Totals) -> None:
        self.totals = totals
        self.field = Field(totals)
        self.listed = {entrant.id: entrant for entrant in self.field.listed}
        first = {bot.name: bot.id for bot in totals.entrants if bot.version == 1}
        self.numbers = {bot.name: first[bot.name] for bot in self.field.listed}
        self.by_number = {self.numbers[bot.name]: bot for bot in self.field.listed}
        self._cards: dict[int, BotCard] = {}

    @cached_property
    def standings(self) -> Standings:
        return standings(self.totals)

    @cached_property
    def meetings(self) -> dict[Pair, Meeting]:
        return meetings(self.field.games(), self.field.deals())

    @cached_property
    def pairings(self) -> set[Pair]:
        """The listed versions that have shared a game, the lower id first."""
        lineups = {tally.seats for tally in self.totals.games}
        return {pair for lineup in lineups for pair in self.pairs_at(lineup)}

    def pairs_at(self, lineup: Lineup) -> Iterator[Pair]:
        return combinations(sorted(bot for bot in lineup if bot in self.listed), 2)

    def have_met(self, bot: Entrant, other: Entrant) -> bool:
        return (min(bot.id, other.id), max(bot.id, other.id)) in self.pairings

    def card(self, bot: Entrant) -> BotCard:
        if bot.id not in self._cards:
            self._cards[bot.id] = self._card_maker.of(bot.name)
        return self._cards[bot.id]

    def meeting(self, bot: Entrant, other: Entrant) -> Meeting | None:
        """A suspended bot's games count for nobody, but its pairings still show them."""
        if bot.suspension is None and other.suspension is None:
            return self.meetings.get((bot.id, other.id))
        both = {bot.id, other.id}
        return meetings(
            (tally for tally in self.totals.games if both.issubset(tally.seats)),
            (tally for tally in self.totals.deals if both.issubset(tally.lineup)),
        ).get((bot.id, other.id))

    def bot_address(self, name: str) -> str | None:
        """A retired bot has no page."""
        return f"bots/{self.numbers[name]}.html" if name in self.numbers else None

    def pairing_address(self, bot: Entrant, other: Entrant) -> str:
        low, high = sorted((self.numbers[bot.name], self.numbers[other.name]))
        return f"pairings/{low}-{high}.html"

    @cached_property
    def _card_maker(self) -> BotCards:
        return BotCards(self.totals)
