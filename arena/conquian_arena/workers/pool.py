"""What a run needs of whoever plays its blocks."""

from abc import ABC, abstractmethod

from conquian_arena.records.blocks import Block, Report, SeatedBot


class WorkerPool(ABC):
    @property
    @abstractmethod
    def size(self) -> int:
        """How many workers play at once."""

    @property
    @abstractmethod
    def has_room(self) -> bool:
        """Whether `start` may be called."""

    @property
    def running(self) -> frozenset[SeatedBot]:
        """The processes that the next worker to be given a block is known to have."""
        return frozenset()

    @abstractmethod
    def start(self, *blocks: Block) -> None:
        """Give one worker a block; or several to play together, if it has processes `running`."""

    @abstractmethod
    def reports(self, timeout: float) -> list[tuple[Block, Report]]:
        """Wait at most `timeout` seconds for reports. Raises ArenaError if no work can go on."""

    @abstractmethod
    def close(self) -> list[tuple[Block, Report]]:
        """Stop at once, and return the finished games that were not yet reported."""
