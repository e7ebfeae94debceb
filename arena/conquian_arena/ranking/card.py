"""All that the counts say about one bot."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from conquian_arena.errors import ArenaError, did_you_mean
from conquian_arena.ranking.field import Field
from conquian_arena.ranking.head_to_head import Meeting, meetings
from conquian_arena.ranking.results import Record
from conquian_arena.ranking.standings import Standing, Standings, standings
from conquian_arena.records.bots import Entrant
from conquian_arena.records.totals import Totals, Usage


@dataclass(frozen=True)
class BotCard:
    standings: Standings  # the table that it stands in
    standing: Standing
    opponents: Sequence[tuple[Entrant, Meeting]]  # in the table's order
    seats: Sequence[Record]
    forfeits: Mapping[str, int]  # by kind, the commonest first
    usage: Usage
    versions: Sequence[Standing]  # newest first, from the table of all versions


def bot_card(totals: Totals, name: str, *, all_versions: bool = False) -> BotCard:
    """The card of a bot's current version. `all_versions` adds old versions as opponents."""
    return BotCards(totals, all_versions=all_versions).of(name)


class BotCards:
    """The cards of one league, which share the work of rating it."""

    def __init__(self, totals: Totals, *, all_versions: bool = False) -> None:
        self._totals = totals
        self._field = Field(totals, all_versions=all_versions)
        self._table = self._history = standings(totals, all_versions=all_versions)
        if not all_versions and not all(bot.current for bot in totals.entrants):
            self._history = standings(totals, all_versions=True)

    def of(self, name: str) -> BotCard:
        standing = self._find(name)
        bot = standing.entrant
        games = [tally for tally in self._totals.games if bot.id in tally.seats]
        deals = [tally for tally in self._totals.deals if bot.id in tally.lineup]
        if bot.suspension is None:
            games = [tally for tally in games if self._field.counts(tally.seats)]
            deals = [tally for tally in deals if self._field.counts(tally.lineup)]

        seats = [Record() for _ in range(self._totals.rules.players)]
        forfeits: Counter[str] = Counter()
        for table, verdict, kind, count in games:
            seat = table.index(bot.id)
            seats[seat].add(verdict, seat, count)
            if verdict.forfeiter == seat and kind is not None:
                forfeits[kind] += count

        met = meetings(games, deals)
        others = (row.entrant for row in self._table.bots)
        versions = (row for row in self._history.bots if row.entrant.name == bot.name)
        return BotCard(
            standings=self._table,
            standing=standing,
            opponents=[(o, met[bot.id, o.id]) for o in others if (bot.id, o.id) in met],
            seats=seats,
            forfeits=dict(sorted(forfeits.items(), key=lambda item: (-item[1], item[0]))),
            usage=self._totals.usage.get(bot.id, Usage()),
            versions=sorted(versions, key=lambda row: -row.entrant.version),
        )

    def _find(self, name: str) -> Standing:
        current = {row.entrant.name: row for row in self._table.bots if row.entrant.current}
        if name in current:
            return current[name]
        if any(bot.name == name for bot in self._totals.entrants):
            raise ArenaError(
                f'"{name}" is retired, so it has no card. Its games are kept: see `conquian bots`.'
            )
        advice = did_you_mean(name, current) or " `conquian bots` lists them."
        raise ArenaError(f'This league has no bot called "{name}".{advice}')
