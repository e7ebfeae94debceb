"""The games that a round robin still lacks, in an order that keeps the standings fair."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from typing import NamedTuple

from conquian import Rules
from conquian._arena import rule_set
from conquian_arena.errors import ArenaError
from conquian_arena.intake import name_key
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.totals import BotIds
from conquian_arena.scheduling import seating
from conquian_arena.scheduling.seating import Group
from conquian_arena.store import Lineup, Store

_LONGEST_STAGE = 10_000  # deals
_SHORTEST_STAGE = 5  # with fewer deals, each message to a bot would hold too few questions


class Visit(NamedTuple):
    """The deals that one lineup lacks in one stage, by rotation."""

    lineup: Lineup
    deals: list[Sequence[int]]
    stage: int


class MissingGames:
    """Making one brings the stored lineups up to date, for the playing bots or those `among`.

    Given `groups`, each of as many versions as there are seats, only those sit together. The
    lineups whose ids are `busy` have games in flight, and are left as they are.
    """

    def __init__(
        self,
        store: Store,
        rules: Rules,
        deals: int,
        among: Container[int] | None = None,
        groups: Sequence[Group] | None = None,
        busy: Collection[int] = (),
    ) -> None:
        self._busy = busy
        self._store = store
        self._rules = rules
        self._deals = deals
        bots = _in_seating_order(store)
        self._groups = None if groups is None else set(map(seating.unordered, groups))
        if groups is None:
            self.playing = {b.id: b for b in bots if b.playing and (among is None or b.id in among)}
            self._require_enough(bots)
            self._plan({bot.id for bot in bots if bot.suspension})
        else:
            wanted = {bot for group in groups for bot in group.bots}
            self.playing = {bot.id: bot for bot in bots if bot.id in wanted}
            self._plan_groups(groups)
        stored = store.lineups.holding(self.playing)
        self.lineups = [x for x in stored if self._in_play(x) and _missing(x)]

    def games(self) -> Counter[int]:
        """How many games each lineup lacks, by its id."""
        return Counter({lineup.id: _missing(lineup) for lineup in self.lineups})

    def visits(self, untimed: set[int]) -> Iterator[Visit]:
        """Each missing game once, in stages, so that no pairing gets far ahead of another.

        First comes one deal for each `untimed` bot, so that a forecast can be made early.
        """
        begun: dict[int, int] = {}
        for lineup in self.lineups if self._is_staged else ():
            if lineup.games == 0 and untimed.intersection(lineup.bots):
                untimed = untimed.difference(lineup.bots)
                begun[lineup.id] = 1
                yield self._visit(lineup, range(1), stage=0)
        lineups = self.lineups
        for number, stage in enumerate(self._stages(), 1):
            lineups = [lineup for lineup in lineups if lineup.planned > stage.start]
            for lineup in lineups:
                first = max(stage.start, begun.get(lineup.id, 0))
                deals = range(first, min(stage.stop, lineup.planned))
                if deals and any((visit := self._visit(lineup, deals, number)).deals):
                    yield visit

    def visit_count(self) -> int:
        """About how many visits there are."""
        ranges = Counter((x.games // len(x.bots), x.planned) for x in self.lineups)
        return sum(
            lineups
            for stage in self._stages()
            for (played, planned), lineups in ranges.items()
            if played < stage.stop and stage.start < planned
        )

    @property
    def _is_staged(self) -> bool:
        """Groups are not ranked against each other, so each can finish while its bots are up."""
        return self._groups is None

    def _stages(self) -> Iterator[range]:
        """Yield each stage's deals. Stages lengthen, as changing opponents costs process starts."""
        usual = rule_set(self._rules).default_deals
        last = max((lineup.planned for lineup in self.lineups), default=0)
        length = _LONGEST_STAGE
        if self._is_staged and len(self.lineups) > 1:
            length = max(usual // 10, _SHORTEST_STAGE)
        first = 0
        while first < last:
            yield range(first, first + length)
            first += length
            length = min(2 * length, max(usual, first // 4, length), _LONGEST_STAGE)

    def _visit(self, lineup: Lineup, deals: range, stage: int) -> Visit:
        missing = [self._store.lineups.missing(lineup, r, deals) for r in range(len(lineup.bots))]
        return Visit(lineup, missing, stage)

    def _in_play(self, lineup: Lineup) -> bool:
        if self._groups is not None:
            return seating.unordered(lineup) in self._groups
        return not lineup.deal_set and all(bot in self.playing for bot in lineup.bots)

    def _plan_groups(self, groups: Sequence[Group]) -> None:
        """A group with cards of its own shares its games with the round robin."""
        store, lineups = self._store, self._store.lineups
        place = {bot: index for index, bot in enumerate(self.playing)}
        with store.database.transaction(write=True):
            lineups.drop_unplayed()
            existing = defaultdict[Group, dict[BotIds, int]](dict)
            for lineup in lineups.holding(self.playing):
                existing[seating.unordered(lineup)][lineup.bots] = lineup.planned
            for group in groups:
                planned = existing[seating.unordered(group)]
                if group.deal_set:
                    deals = max(self._deals, planned.get(group.bots, 0))
                    lineups.plan({group.bots: deals}, group.deal_set)
                else:
                    bots = sorted(group.bots, key=place.__getitem__)
                    lineups.plan(seating.plan(bots, len(bots), self._deals, planned))
            store.facts.set_rules(self._rules)
            store.facts.planned_for.set([])

    def _plan(self, suspended: set[int]) -> None:
        """Plan only when the bots or the deals change, so a resumed run plays the same games."""
        store, lineups = self._store, self._store.lineups
        basis = [self._rules.to_dict(), self._deals, list(self.playing), sorted(suspended)]
        if store.facts.planned_for.get() == basis:
            return
        with store.database.transaction(write=True):
            lineups.drop_unplayed(self._busy)
            stored = lineups.holding(self.playing)
            existing = _deals_that_count(store, stored, set(self.playing), suspended)
            bots, seats = list(self.playing), self._rules.players
            lineups.plan(seating.plan(bots, seats, self._deals, existing))
            store.facts.set_rules(self._rules)
            store.facts.planned_for.set(basis)

    def _require_enough(self, bots: list[BotVersion]) -> None:
        seats, playing = self._rules.players, len(self.playing)
        if playing < seats:
            out = sum(bot.current for bot in bots) - playing
            aside = f" ({out} more retired or suspended: see `conquian bots`)" if out else ""
            raise ArenaError(
                f"A game of {self._rules} needs at least {seats} bots, and this league has "
                f"{playing}{aside}. Add some, for instance: conquian submit random greedy counter"
            )


def unplanned_games(
    store: Store, rules: Rules, deals: int, playing: set[int], lineups: Sequence[Lineup]
) -> int:
    """The games that the next run will add to the stored `lineups`, because the bots have changed.

    After a run of chosen groups, only the games of bots that have never been seated are owed.
    """
    bots = _in_seating_order(store)
    order, suspended = [b.id for b in bots if b.id in playing], {b.id for b in bots if b.suspension}
    if basis := store.facts.planned_for.get():
        *_, planned_bots, planned_suspended = basis
        voided = rules.players > 2 and not suspended.issubset(planned_suspended)
        owed = playing if voided or not playing.issubset(planned_bots) else set()
    else:
        owed = playing.difference(bot for lineup in lineups for bot in lineup.bots)
    if not owed:
        return 0
    existing = _deals_that_count(store, lineups, playing, suspended)
    plan = seating.plan(order, rules.players, deals, existing)
    return rules.players * sum(
        total - existing.get(lineup, 0) for lineup, total in plan.items() if owed & set(lineup)
    )


def _in_seating_order(store: Store) -> list[BotVersion]:
    """Every version, by the name that its cards follow from. A lineup's order goes into them."""
    return sorted(store.bots.all(), key=lambda bot: name_key(bot.deal_name or bot.name))


def _deals_that_count(
    store: Store, lineups: Sequence[Lineup], playing: set[int], suspended: set[int]
) -> dict[BotIds, int]:
    """Each lineup's deals that count towards its pairs' shares.

    Games with a suspended bot are not rated, so they count for no pair. A lineup that has lost a
    bot in another way counts with the deals that it finished.
    """
    return {
        x.bots: x.planned if playing.issuperset(x.bots) else store.lineups.whole_deals(x)
        for x in lineups
        if suspended.isdisjoint(x.bots) and len(playing.intersection(x.bots)) > 1 and not x.deal_set
    }


def _missing(lineup: Lineup) -> int:
    return lineup.planned * len(lineup.bots) - lineup.games
