"""The games that a league still lacks, in an order that keeps its table fair at any moment."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from conquian_arena.errors import ArenaError
from conquian_arena.league import schedule
from conquian_arena.league.folder import League
from conquian_arena.league.settings import default_deals
from conquian_arena.league.store import Table
from conquian_arena.records.bots import Entrant

_THICKEST = 10_000
_THINNEST = 5  # deals in a layer; with fewer, a message would carry next to nothing


class Span(NamedTuple):
    """Deals that one table lacks, by rotation."""

    table: Table
    deals: list[Sequence[int]]
    layer: int


class Agenda:
    """Brings the stored schedule up to date. Hold `league.running()` while using it."""

    def __init__(self, league: League, deals: int, among: Container[int] | None = None) -> None:
        self._store = league.store
        self._rules = league.settings.rules
        self._deals = deals
        entrants = self._store.bots.entrants()
        self.playing = {e.id: e for e in entrants if e.playing and (among is None or e.id in among)}
        self._require_seats(entrants)
        self._plan({entrant.id for entrant in entrants if entrant.suspension})
        self.tables = [t for t in self._store.tables.all() if self._in_play(t) and self._lacks(t)]

    def games(self) -> Counter[int]:
        """How many games each table lacks, by its id."""
        return Counter({table.id: self._lacks(table) for table in self.tables})

    def spans(self, unmeasured: set[int]) -> Iterator[Span]:
        """Each lacking game once: in layers, so that no pairing gets far ahead of another.

        First comes one deal for each `unmeasured` bot, so that a forecast can be made early.
        """
        begun: dict[int, int] = {}
        for table in self.tables:
            if table.games == 0 and unmeasured.intersection(table.lineup):
                unmeasured = unmeasured.difference(table.lineup)
                begun[table.id] = 1
                yield self._span(table, range(1), layer=0)
        tables = self.tables
        for number, layer in enumerate(self._layers(), 1):
            tables = [table for table in tables if table.planned > layer.start]
            for table in tables:
                deals = range(
                    max(layer.start, begun.get(table.id, 0)), min(layer.stop, table.planned)
                )
                if deals and any((span := self._span(table, deals, number)).deals):
                    yield span

    def span_count(self) -> int:
        """About how many spans there are."""
        ranges = Counter((table.games // len(table.lineup), table.planned) for table in self.tables)
        return sum(
            tables
            for layer in self._layers()
            for (played, planned), tables in ranges.items()
            if played < layer.stop and layer.start < planned
        )

    def _layers(self) -> Iterator[range]:
        """Changing opponents costs process starts, so the layers thicken as the evidence grows."""
        usual = default_deals(self._rules)
        deepest = max((table.planned for table in self.tables), default=0)
        low, thickness = 0, max(usual // 10, _THINNEST) if len(self.tables) > 1 else _THICKEST
        while low < deepest:
            yield range(low, low + thickness)
            low += thickness
            thickness = min(2 * thickness, max(usual, low // 4, thickness), _THICKEST)

    def _span(self, table: Table, deals: range, layer: int) -> Span:
        rotations = range(len(table.lineup))
        return Span(table, [self._store.tables.missing(table, r, deals) for r in rotations], layer)

    def _in_play(self, table: Table) -> bool:
        return all(bot in self.playing for bot in table.lineup)

    def _lacks(self, table: Table) -> int:
        return table.planned * len(table.lineup) - table.games

    def _plan(self, suspended: set[int]) -> None:
        """Plan once for each field and depth, so that a resumed run plays the very same games."""
        database, tables = self._store.database, self._store.tables
        basis = [self._rules.to_dict(), self._deals, list(self.playing), sorted(suspended)]
        if database.fact("planned_for") == basis:
            return
        with database.transaction(write=True):
            tables.drop_unplayed()
            # A suspended bot's tables are out of the ratings, so they serve no pair. A table that
            # has lost a player serves with the deals that it finished.
            existing = {
                table.lineup: table.planned if self._in_play(table) else tables.whole_deals(table)
                for table in tables.all()
                if suspended.isdisjoint(table.lineup)
            }
            tables.plan(
                schedule.plan(list(self.playing), self._rules.players, self._deals, existing)
            )
            database.set_fact("rules", self._rules.to_dict())
            database.set_fact("planned_for", basis)

    def _require_seats(self, entrants: list[Entrant]) -> None:
        seats, playing = self._rules.players, len(self.playing)
        if playing < seats:
            benched = sum(entrant.current for entrant in entrants) - playing
            aside = f" ({benched} more retired or suspended: see `conquian bots`)" * bool(benched)
            raise ArenaError(
                f"A game of {self._rules} needs at least {seats} bots, and this league has "
                f"{playing}{aside}. Add some, for instance: conquian submit random greedy counter"
            )
