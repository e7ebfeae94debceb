"""The next few blocks, from which each free worker gets the one that suits its processes."""

from collections.abc import Callable, Container, Iterator
from itertools import takewhile
from typing import NamedTuple

from conquian_arena.records.blocks import SeatedBot
from conquian_arena.records.totals import seated
from conquian_arena.scheduling.schedule import PlannedBlock

# These count in full blocks.
_LOOK_AHEAD = 4
_MOST_OVERTAKING = 2 * _LOOK_AHEAD  # that may be taken ahead of the first in the queue
_LEAST_WEIGHT = 1 / 64


class _Waiting(NamedTuple):
    block: PlannedBlock
    needs: frozenset[SeatedBot]
    weight: float
    joined: float  # the weight that had been taken when it joined


class BlockQueue:
    """A start costs as much as hundreds of quick games, so a worker keeps to the bots it has.

    Blocks leave only a little out of order, since a deal is rated once all its rotations are in.
    """

    def __init__(self, source: Iterator[PlannedBlock]) -> None:
        self._source = source
        self._waiting: list[_Waiting] = []
        self._taken = 0.0

    def take(self, running: Container[SeatedBot]) -> PlannedBlock | None:
        """The earliest of the blocks that need the fewest processes besides those `running`."""
        waiting = self._waiting
        ahead = sum([each.weight for each in waiting])
        while ahead < _LOOK_AHEAD and (block := next(self._source, None)):
            waiting.append(self._entry(block))
            ahead += waiting[-1].weight
        if not waiting:
            return None
        index = 0
        if self._taken - waiting[0].joined < _LOOK_AHEAD + _MOST_OVERTAKING:
            stage = takewhile(lambda each: each.block.stage == waiting[0].block.stage, waiting)
            reused = [sum([process in running for process in each.needs]) for each in stage]
            index = reused.index(max(reused))
        self._taken += waiting[index].weight
        return waiting.pop(index).block

    def take_beside(
        self,
        first: PlannedBlock,
        running: frozenset[SeatedBot],
        share: Callable[[PlannedBlock], float],
    ) -> list[PlannedBlock]:
        """The blocks to play together with `first`. Their shares make at most one full block.

        They add at most a quarter to the processes `running`, since all must be in memory at once.
        """
        room, new = 1 - share(first), self._entry(first).needs - running
        taken, left = [], []
        for each in self._waiting:
            missing = each.needs - running
            affordable = not missing or len(new | missing) <= len(running) // 4
            # Another rotation seats the same bots elsewhere, and so would share few processes.
            alike = each.block.stage == first.stage and each.block.rotation == first.rotation
            was_put_back = each.joined < 0  # it plays alone, in case it ended its worker
            if affordable and alike and not was_put_back and share(each.block) <= room:
                room -= share(each.block)
                new |= missing
                self._taken += each.weight
                taken.append(each.block)
            else:
                left.append(each)
        self._waiting = left
        return taken

    def put_back(self, block: PlannedBlock) -> None:
        """It is the next to be taken."""
        self._waiting.insert(0, self._entry(block)._replace(joined=float("-inf")))

    def _entry(self, block: PlannedBlock) -> _Waiting:
        bots = seated(block.lineup.bots, block.rotation)
        needs = frozenset(SeatedBot(bot, seat) for seat, bot in enumerate(bots))
        return _Waiting(block, needs, max(block.weight, _LEAST_WEIGHT), self._taken)
