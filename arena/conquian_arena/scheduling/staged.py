"""A schedule in stages, each of which is chosen once the one before it has been played."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from math import inf
from time import monotonic
from typing import NamedTuple

from conquian_arena.records.blocks import Block, SeatedBot
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.runs import Progress
from conquian_arena.records.totals import BotIds
from conquian_arena.scheduling.block_queue import BlockQueue
from conquian_arena.scheduling.forecast import Forecast
from conquian_arena.scheduling.schedule import PlannedBlock, Schedule, block_size
from conquian_arena.store import Lineup, Store, Stored


class Wanted(NamedTuple):
    deals: Mapping[BotIds, range]  # by lineup
    until: float = inf  # a reading of `time.monotonic`, after which no block begins
    later: Collection[int] = ()  # bots that sit this stage out, but will play again


class Staged(Schedule):
    """Plays only what is missing, so going through the same stages again resumes a run."""

    def __init__(
        self,
        store: Store,
        bots: Sequence[BotVersion],
        stages: Iterator[Wanted],
        most_games: int,
        most_seconds: float = inf,
    ) -> None:
        """The stages keep within the two budgets, which serve here only for the forecast."""
        self._store = store
        self._bots = {bot.id: bot for bot in bots}
        self._stages = stages
        self._most_games = most_games - store.games.count()
        self._end = monotonic() + most_seconds
        self._seats = store.facts.rules().players
        self._withdrawn = {bot.id for bot in bots if bot.suspension}
        self._forecast = Forecast(self._bots)
        self._still_in: set[int] = set()
        self._until = inf
        self._lineups: dict[int, Lineup] = {}
        self._queue = BlockQueue(iter(()))

    @property
    def bots(self) -> dict[int, BotVersion]:
        return self._bots

    def next_block(self, running: Container[SeatedBot]) -> PlannedBlock | None:
        while monotonic() < self._until and (planned := self._queue.take(running)):
            if self._withdrawn.isdisjoint(planned.lineup.bots):
                return planned
        return None

    def note_stored(self, block: Block, stored: Stored) -> None:
        self._forecast.add(block, stored)

    def note_ended(self, block: Block, unplayed: Sequence[int], starting: float) -> None:
        self._forecast.starting += starting
        if unplayed:
            lineup = self._lineups[block.lineup]
            self._queue.put_back(PlannedBlock(lineup, block.rotation, unplayed))

    def withdraw(self, bot: int) -> None:
        self._withdrawn.add(bot)

    def plan_more(self) -> bool:
        if (wanted := next(self._stages, None)) is None:
            return False
        store, self._until = self._store.lineups, wanted.until
        planned = {lineup.bots: lineup.planned for lineup in store.all()}
        with self._store.database.transaction(write=True):
            store.plan({b: max(deals.stop, planned.get(b, 0)) for b, deals in wanted.deals.items()})
        self._lineups = {x.id: x for x in store.all() if x.bots in wanted.deals}
        self._still_in = set(wanted.later).union(*wanted.deals)
        self._queue = BlockQueue(
            self._blocks({x: wanted.deals[x.bots] for x in self._lineups.values()})
        )
        return True

    def progress(self, workers: int) -> Progress:
        """As if the bots that are still in will share all that is left of the budget."""
        games = max(0, self._most_games - self._forecast.done)
        bots = self._still_in - self._withdrawn
        by_bot = {bot: games * self._seats / len(bots) for bot in bots}
        progress = self._forecast.progress(workers, games, by_bot)._replace(may_stop_early=True)
        allowed = max(0.0, self._end - monotonic())
        if progress.seconds_left is None or progress.seconds_left <= allowed:
            return progress
        fitting = int(games * allowed / progress.seconds_left)
        return progress._replace(total=progress.done + fitting, seconds_left=allowed)

    def _blocks(self, left: dict[Lineup, range]) -> Iterator[PlannedBlock]:
        """The lineups keep level, so that a stage that is cut short still compares them."""
        while left := {lineup: deals for lineup, deals in left.items() if deals}:
            size = min(self._block_size(lineup.bots) for lineup in left)
            for lineup, deals in left.items():
                for rotation in range(len(lineup.bots)):
                    if missing := self._store.lineups.missing(lineup, rotation, deals[:size]):
                        yield PlannedBlock(lineup, rotation, missing, len(missing) / size)
            left = {lineup: deals[size:] for lineup, deals in left.items()}

    def _block_size(self, bots: BotIds) -> int:
        """A lineup that has lost a bot plays nothing, so it must not hold the others back."""
        pace = self._forecast.pace
        return pace.block_size(bots) if self._withdrawn.isdisjoint(bots) else block_size(0)
