"""What a run needs of whatever decides which games to play."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from conquian_arena.records.blocks import Block, SeatedBot
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.packing import PackedGame
from conquian_arena.records.runs import Progress
from conquian_arena.store import Lineup, Stored

_BLOCK_SECONDS = 1.0  # of bots' thinking; short blocks keep every core busy to the end
_LARGEST_BLOCK = 2500  # deals
_UNTIMED_BLOCK = 4  # deals, while it is not known how long they take


class Pace:
    """How long each bot thinks in a game, by its id."""

    def __init__(self) -> None:
        self.games: Counter[int] = Counter()
        self.decisions: Counter[int] = Counter()
        self.seconds: defaultdict[int, float] = defaultdict(float)

    def add(self, block: Block, stored: Stored) -> None:
        for bot, usage in zip(block.bots, stored.usage, strict=True):
            self.games[bot.id] += len(stored.games)
            self.decisions[bot.id] += usage.decisions
            self.seconds[bot.id] += usage.seconds

    def is_known(self, bots: Iterable[int]) -> bool:
        return all(self.games[bot] for bot in bots)

    def seconds_a_game(self, bots: Iterable[int]) -> float:
        """These bots' thinking together. One that has yet to finish a game adds nothing."""
        return sum(self.seconds[bot] / max(self.games[bot], 1) for bot in bots)

    def block_size(self, bots: Sequence[int]) -> int:
        """The deals in a full block of these bots."""
        return block_size(self.seconds_a_game(bots)) if self.is_known(bots) else _UNTIMED_BLOCK

    def share(self, block: "PlannedBlock") -> float:
        """How much of a full block this is. One that may take any time is a full one."""
        bots = block.lineup.bots
        return len(block.deals) / self.block_size(bots) if self.is_known(bots) else 1.0


def block_size(seconds_a_game: float) -> int:
    return max(1, min(int(_BLOCK_SECONDS / max(seconds_a_game, 1e-6)), _LARGEST_BLOCK))


class PlannedBlock(NamedTuple):
    """A block before its cards are dealt."""

    lineup: Lineup
    rotation: int
    deals: Sequence[int]  # their numbers
    weight: float = 1.0  # its share of a full block
    stage: int = 0  # no block overtakes one of another stage


class Finished(NamedTuple):
    """Games of one block."""

    block: Block
    games: list[PackedGame]
    sandbox: str


class Schedule(ABC):
    """It is shown every result, and may choose the next games by them. Hold the league's lock."""

    @property
    @abstractmethod
    def bots(self) -> dict[int, BotVersion]:
        """Those that it may ask to play, by id. Empty if there is nothing to play."""

    @property
    def departed(self) -> frozenset[int]:
        """Those of `bots` that have stopped playing while the run goes on."""
        return frozenset()

    @abstractmethod
    def next_block(self, running: Container[SeatedBot]) -> PlannedBlock | None:
        """The next to play, on a worker that has these processes. None if there is none for now."""

    def blocks_beside(
        self, first: PlannedBlock, running: frozenset[SeatedBot]
    ) -> list[PlannedBlock]:
        """Any to play together with `first`, so that each message to a bot holds more games.

        A worker that has no processes `running` gets none.
        """
        return []

    def admit(self, finished: Finished) -> Iterable[Finished]:
        """The games to store, now that these have come in. Some may be held back."""
        return [finished]

    @abstractmethod
    def note_stored(self, block: Block, stored: Stored) -> None: ...

    @abstractmethod
    def note_ended(self, block: Block, unplayed: Sequence[int], starting: float) -> None:
        """The block left these deals to play, and spent these seconds on starting bots."""

    @abstractmethod
    def withdraw(self, bot: int) -> None:
        """The bot was suspended, and gets no more games."""

    @abstractmethod
    def plan_more(self) -> bool:
        """All its blocks have ended. Return whether it has planned more."""

    @property
    def decided(self) -> bool:
        """It needs no more results, not even those of the blocks in flight."""
        return False

    def held_back(self) -> Iterable[Finished]:
        """The games to store once the run is over."""
        return ()

    @abstractmethod
    def progress(self, workers: int) -> Progress: ...
