"""A worker's bot processes, kept from one block to the next."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import NamedTuple, Self

from conquian_arena.bot_process.process import BotProcess
from conquian_arena.bot_process.starting import start_bot
from conquian_arena.records.blocks import Block, Report, SeatedBot
from conquian_arena.referee.faults import START_ATTEMPTS
from conquian_arena.sandbox import Sandbox
from conquian_arena.workers.idle_budget import IdleBudget, idle_budget
from conquian_arena.workers.playing import Role, play_blocks

_OVERHEAD = 10 << 20  # bytes for a process besides its own: its sandbox, and its stream here
_MOST_DEALS = 25_000  # a process that has seen so many is replaced, to keep that list short


class _Key(NamedTuple):
    run: str
    seated: SeatedBot


class _Kept(NamedTuple):
    process: BotProcess
    seen: "array[int]"  # the hashes of its deals' keys


class ProcessCache:
    """Use it from one thread, which must outlive it. Setting `stop` ends a block early."""

    def __init__(
        self,
        sandbox: Sandbox,
        snapshots: Path,
        stop: Event | None = None,
        budget: IdleBudget | None = None,
    ) -> None:
        self._budget = budget or idle_budget(workers=1)
        self._sandbox = sandbox
        self._snapshots = snapshots
        self._stop = stop
        self._kept: dict[_Key, _Kept] = {}  # the longest idle first

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for key in list(self._kept):
            self._drop(key)

    def play(self, *blocks: Block) -> Iterator[Report]:
        """Play blocks of one run between sandboxed bots, together as far as they can be."""
        for group in _compatible_groups(blocks):
            running = None
            for report in play_blocks(group, self.open_seat, self._sandbox.name):
                if report.ended:
                    running = self.trim(blocks[0]) if running is None else running
                    report = replace(report, running=running)
                yield report

    def open_seat(self, role: Role) -> BotProcess:
        """A process that has seen none of the role's deals."""
        key = _Key(role.block.run, role.block.processes[role.seat])
        deals = {hash(deal.key) for deal in role.deals}
        if kept := self._kept.get(key):
            unfit = len(kept.seen) >= _MOST_DEALS or not deals.isdisjoint(kept.seen)
            if unfit or not kept.process.alive:
                self._drop(key)
        kept = self._kept.pop(key, None) or _Kept(self._start(role.block, role.seat), array("q"))
        kept.seen.extend(deals)
        self._kept[key] = kept
        return kept.process

    def trim(self, block: Block) -> frozenset[SeatedBot]:
        """After `block`, end the processes that are not worth keeping. Return the others."""
        for key, (process, _) in list(self._kept.items()):
            cut_short = process.closed or process.open_games
            if cut_short or key.seated.bot in block.departed:
                self._drop(key)
        # One block's processes fitted while it was played, and the next block may want them.
        while len(self._kept) > len(block.bots) and self._over_budget():
            self._drop(next(iter(self._kept)))
        return frozenset(key.seated for key in self._kept)

    def _over_budget(self) -> bool:
        memory = sum([kept.process.size.used + _OVERHEAD for kept in self._kept.values()])
        return len(self._kept) > self._budget.processes or memory > self._budget.memory

    def _start(self, block: Block, seat: int) -> BotProcess:
        program = block.bots[seat].program
        folder = self._snapshots / program.digest
        rules, limits = block.rules, block.limits
        return start_bot(self._sandbox, program, folder, rules, limits, self._stop, START_ATTEMPTS)

    def _drop(self, key: _Key) -> None:
        self._kept.pop(key).process.close()


def _compatible_groups(blocks: Sequence[Block]) -> Iterator[dict[int, Block]]:
    """Split the blocks, by index, wherever one would deal a process the same cards again."""
    group: dict[int, Block] = {}
    dealt: defaultdict[SeatedBot, set[bytes]] = defaultdict(set)
    for index, block in enumerate(blocks):
        keys = {deal.key for deal in block.deals}
        if any(not keys.isdisjoint(dealt[process]) for process in block.processes):
            yield group
            group = {}
            dealt.clear()
        group[index] = block
        for process in block.processes:
            dealt[process] |= keys
    yield group
