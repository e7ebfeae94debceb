"""A league as a whole, read at one moment."""

from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from conquian_arena.league.folder import LeagueFolder
from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.pairings import Pair, pairing_results
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.runs import RunEnding
from conquian_arena.records.totals import BotIds, Totals
from conquian_arena.reports.bot_card import BotCard, BotCards
from conquian_arena.reports.head_to_head import OpponentRow, by_rank, opponent_rows
from conquian_arena.reports.standings import Standing
from conquian_arena.scheduling.missing_games import unplanned_games
from conquian_arena.store import Selection


class Completion(NamedTuple):
    """The games that the bots now playing are due, and how many of them are stored."""

    played: int
    planned: int
    decided: bool  # the last run had its answer early, so no more games are due

    @property
    def unfinished(self) -> bool:
        return self.played < self.planned


def completion(league: LeagueFolder) -> Completion:
    store, settings = league.store, league.settings
    playing = {bot.id for bot in store.bots.all() if bot.playing} - league.outdated()
    stored = store.lineups.holding(playing)
    lineups = [lineup for lineup in stored if playing.issuperset(lineup.bots)]
    played = sum(lineup.games for lineup in lineups)
    planned = sum(lineup.planned * len(lineup.bots) for lineup in lineups)
    unplanned = unplanned_games(store, settings.rules, settings.deals, playing, stored)
    decided = store.runs.last_ending() is RunEnding.DECIDED and not unplanned
    return Completion(played, played if decided else planned + unplanned, decided)


class Overview:
    """The standings and the bots' cards. It holds no connection, so threads may share it."""

    def __init__(self, totals: Totals) -> None:
        self.totals = totals
        self._eligible = Eligibility(totals)
        self.listed = {version.id: version for version in self._eligible.listed}
        self._card_maker = BotCards(totals)
        self.standings = self._card_maker.standings
        self.ranked = [row for row in self.standings.bots if row.rank]
        self._cards: dict[int, BotCard] = {}

    @cached_property
    def pairings(self) -> set[Pair]:
        """The ids of each two listed versions that have a result between them, the lower first."""
        return {
            (min(id, row.standing.version_id), max(id, row.standing.version_id))
            for id, bot in self.listed.items()
            for row in self.card(bot).opponents
        }

    def pairs_at(self, bots: BotIds) -> list[Pair]:
        """The pairings whose games include those of this lineup."""
        suspended = self._eligible.suspended
        return [
            pair
            for pair in combinations(sorted(bots), 2)
            if pair in self.pairings
            and (suspended.isdisjoint(bots) or not suspended.isdisjoint(pair))
        ]

    def card(self, bot: BotVersion) -> BotCard:
        if bot.id not in self._cards:
            self._cards[bot.id] = self._card_maker.of(bot.name)
        return self._cards[bot.id]

    def grid_row(self, row: Standing) -> list[OpponentRow | None]:
        """A ranked bot's results by the opponent's rank. None where they have none."""
        return by_rank(self.card(self.listed[row.version_id]).opponents, len(self.ranked))

    def pairing(self, bot: BotVersion, other: BotVersion) -> OpponentRow | None:
        """The results of `bot` against `other`. They show even if one of them is suspended."""
        if other.suspension is None or bot.suspension is not None:
            return next((r for r in self.card(bot).opponents if r.opponent == other.name), None)
        results = pairing_results(
            self.totals.games.with_bot(bot.id).with_bot(other.id),
            self.totals.deals.with_bot(bot.id).with_bot(other.id),
        )
        rows = {row.name: row for row in self.standings.bots}
        return next(iter(opponent_rows(rows[bot.name], [rows[other.name]], results)), None)

    def selection(self, bot: BotVersion, other: BotVersion | None = None) -> Selection:
        """The games that `card`, or else `pairing`, counts."""
        shows_all = any(each and each.suspension is not None for each in (bot, other))
        without = () if shows_all else self._eligible.suspended
        if other:
            return Selection({bot.id}, {other.id}, without=without, pairwise=True)
        return Selection({bot.id}, () if shows_all else self._eligible.ranked, without=without)

    def left_out(self, bot: BotVersion) -> int:
        """How many of this version's games its card does not count."""
        return self.totals.games.with_bot(bot.id).total() - self.card(bot).games
