"""The schedule in which each pair of bots shares the same number of deals."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from conquian import Rules
from conquian_arena.records.blocks import Block, SeatedBot
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.runs import Progress
from conquian_arena.scheduling.block_queue import BlockQueue
from conquian_arena.scheduling.forecast import Forecast
from conquian_arena.scheduling.missing_games import MissingGames
from conquian_arena.scheduling.schedule import PlannedBlock, Schedule
from conquian_arena.scheduling.seating import Group
from conquian_arena.store import Lineup, Store, Stored


class RoundRobin(Schedule):
    def __init__(
        self,
        store: Store,
        rules: Rules,
        deals: int,
        groups: Sequence[Group] | None = None,
        among: Container[int] | None = None,
    ) -> None:
        """Given `groups`, only the versions in each meet. Otherwise all play, or those `among`."""
        self._groups = groups
        self._store = store
        self._rules = rules
        self._deals = deals
        self._withdrawn: set[int] = set()
        self._plan(among)

    @property
    def bots(self) -> dict[int, BotVersion]:
        missing = self._missing
        if missing.lineups and self._rules.players > 2:  # any may stand in for a suspended bot
            return missing.playing
        ids = {bot for lineup in missing.lineups for bot in lineup.bots}
        return {id: bot for id, bot in missing.playing.items() if id in ids}

    def next_block(self, running: Container[SeatedBot]) -> PlannedBlock | None:
        while planned := self._queue.take(running):
            if self._withdrawn.isdisjoint(planned.lineup.bots):
                break
        return planned

    def blocks_beside(
        self, first: PlannedBlock, running: frozenset[SeatedBot]
    ) -> list[PlannedBlock]:
        beside = self._queue.take_beside(first, running, self._forecast.pace.share)
        return [block for block in beside if self._withdrawn.isdisjoint(block.lineup.bots)]

    def note_stored(self, block: Block, stored: Stored) -> None:
        self._forecast.add(block, stored)
        self._count_off(self._lineups[block.lineup], len(stored.games))

    def note_ended(self, block: Block, unplayed: Sequence[int], starting: float) -> None:
        self._forecast.starting += starting
        if unplayed:
            lineup = self._lineups[block.lineup]
            self._queue.put_back(PlannedBlock(lineup, block.rotation, unplayed))

    def withdraw(self, bot: int) -> None:
        self._withdrawn.add(bot)
        for lineup in self._lineups.values():
            if bot in lineup.bots:
                self._count_off(lineup, self._left_by_lineup[lineup.id])

    def plan_more(self) -> bool:
        """At three or four seats a suspension voids other bots' deals too, so make up for them."""
        seats, planned = self._rules.players, self._missing.playing.keys()
        if seats == 2 or self._groups is not None or self._withdrawn.isdisjoint(planned):
            return False
        left = {bot.id for bot in self._store.bots.all() if bot.playing} & planned
        left -= self._withdrawn
        if len(left) >= seats:
            self._plan(among=left)
        return len(left) >= seats

    def progress(self, workers: int) -> Progress:
        return self._forecast.progress(workers, self._games_left, self._left_by_bot)

    def _plan(self, among: Container[int] | None) -> None:
        self._missing = MissingGames(self._store, self._rules, self._deals, among, self._groups)
        self._lineups = {lineup.id: lineup for lineup in self._missing.lineups}
        self._forecast = Forecast(self._missing.playing)
        self._forecast.all_visits = self._missing.visit_count()
        self._left_by_lineup = self._missing.games()
        self._games_left = self._left_by_lineup.total()
        self._left_by_bot: Counter[int] = Counter()
        for id, games in self._left_by_lineup.items():
            self._left_by_bot.update(dict.fromkeys(self._lineups[id].bots, games))
        self._queue = BlockQueue(self._blocks())

    def _count_off(self, lineup: Lineup, games: int) -> None:
        games = min(games, self._left_by_lineup[lineup.id])
        self._left_by_lineup[lineup.id] -= games
        self._games_left -= games
        self._left_by_bot.subtract(dict.fromkeys(lineup.bots, games))

    def _blocks(self) -> Iterator[PlannedBlock]:
        """The rotations of a deal go out together, since only whole deals are rated."""
        for lineup, missing, stage in self._missing.visits(set(self._left_by_bot)):
            self._forecast.visits += 1
            while any(missing) and self._withdrawn.isdisjoint(lineup.bots):
                size = self._forecast.pace.block_size(lineup.bots)
                for rotation, deals in enumerate(missing):
                    if deals:
                        weight = min(len(deals) / size, 1)
                        yield PlannedBlock(lineup, rotation, deals[:size], weight, stage)
                missing = [deals[size:] for deals in missing]
