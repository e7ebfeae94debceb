"""The next few blocks, from which each free worker gets the one that suits its processes."""

from collections.abc import Callable, Container, Iterator
from itertools import takewhile
from typing import NamedTuple

from conquian_arena.records.blocks import ProcessName, process_names
from conquian_arena.scheduling.schedule import PlannedBlock

# These count in full blocks.
_LOOK_AHEAD = 4
_MOST_OVERTAKING = 2 * _LOOK_AHEAD  # that may be taken ahead of the first in the queue
_LEAST_WEIGHT = 1 / 64


class _Waiting(NamedTuple):
    block: PlannedBlock
    needs: list[ProcessName]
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

    def take(self, running: Container[ProcessName]) -> PlannedBlock | None:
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

    def take_ready(
        self, running: Container[ProcessName], room: float, share: Callable[[PlannedBlock], float]
    ) -> list[PlannedBlock]:
        """The blocks of the next stage that need only processes that are `running`.

        Their shares of a full block add up to at most `room`.
        """
        taken, left = [], []
        for each in self._waiting:
            ready = all(process in running for process in each.needs)
            in_turn = each.block.stage == self._waiting[0].block.stage
            # One that was put back plays alone, in case it was what ended its worker.
            if ready and in_turn and each.joined >= 0 and share(each.block) <= room:
                room -= share(each.block)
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
        needs = process_names(block.lineup.bots, block.rotation)
        return _Waiting(block, needs, max(block.weight, _LEAST_WEIGHT), self._taken)
