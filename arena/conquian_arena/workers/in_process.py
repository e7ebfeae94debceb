"""The calling thread as the only worker, for bots that are objects of its program."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from conquian._arena import generators_restored
from conquian_arena.records.blocks import Block, Report
from conquian_arena.referee.in_process import BotFactory, InProcessSeat
from conquian_arena.referee.seat import Seat
from conquian_arena.workers.playing import Role, play_blocks
from conquian_arena.workers.pool import WorkerPool

if TYPE_CHECKING:
    from conquian_arena.workers.process_cache import ProcessCache


class InProcessPool(WorkerPool):
    """Games are played inside `reports`. Bots that are not `objects` get sandboxed `processes`."""

    def __init__(self, objects: Mapping[int, BotFactory], processes: "ProcessCache | None") -> None:
        self._objects = objects
        self._processes = processes
        self._playing: tuple[Block, Iterator[Report]] | None = None

    @property
    def size(self) -> int:
        return 1

    @property
    def has_room(self) -> bool:
        return self._playing is None

    def start(self, *blocks: Block) -> None:
        [block] = blocks
        if self._processes and not any(bot.id in self._objects for bot in block.bots):
            self._playing = block, self._processes.play(block)
        else:
            self._playing = block, play_blocks({0: block}, self._open_seat, sandbox="none")

    def reports(self, timeout: float) -> list[tuple[Block, Report]]:
        assert self._playing is not None
        block, reports = self._playing
        with generators_restored():
            report = next(reports)
        if report.ended:
            self._playing = None
            if self._processes:
                self._processes.trim(block)
        return [(block, report)]

    def close(self) -> list[tuple[Block, Report]]:
        if self._processes:
            self._processes.close()
        return []

    def _open_seat(self, role: Role) -> Seat:
        bot = role.block.bots[role.seat]
        if bot.id in self._objects:
            return InProcessSeat(bot.name, self._objects[bot.id], role.block.limits.move_time)
        assert self._processes is not None
        return self._processes.open_seat(role)
