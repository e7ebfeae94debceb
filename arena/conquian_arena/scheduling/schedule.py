"""What a run needs of whatever decides which games to play."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from conquian_arena.records.blocks import Block, SeatedBot
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.packing import PackedGame
from conquian_arena.records.runs import Progress
from conquian_arena.store import Lineup, Stored

_BLOCK_SECONDS = 1.0  # of bots' thinking; short blocks keep every core busy to the end
_LARGEST_BLOCK = 1000  # deals
_UNTIMED_BLOCK = 4  # deals, while it is not known how long they take


def block_size(seconds_a_game: float | None) -> int:
    if seconds_a_game is None:
        return _UNTIMED_BLOCK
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
