"""A worker's bot processes, kept from one block to the next."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import NamedTuple, Self

from conquian_arena.bot_process.process import BotProcess
from conquian_arena.bot_process.starting import start_bot
from conquian_arena.records.blocks import Block, Report, SeatedBot
from conquian_arena.referee.dealing import deal_names
from conquian_arena.referee.faults import START_ATTEMPTS
from conquian_arena.sandbox import Sandbox
from conquian_arena.workers.idle_budget import IdleBudget, idle_budget
from conquian_arena.workers.playing import play_block

_OVERHEAD = 10 << 20  # bytes for a process besides its own: its sandbox, and its stream here


class _Key(NamedTuple):
    run: str
    seated: SeatedBot


class _Kept(NamedTuple):
    process: BotProcess
    last_deals: dict[Hashable, int]  # the last that it has seen, by what the cards follow from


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

    def play(self, block: Block) -> Iterator[Report]:
        """Play a block between sandboxed bots."""
        for report in play_block(block, self.open_seat, self._sandbox.name):
            yield replace(report, running=self.trim(block)) if report.ended else report

    def open_seat(self, block: Block, seat: int) -> BotProcess:
        """A process that has seen none of the block's deals."""
        key = _Key(block.run, SeatedBot(block.bots[seat].id, seat))
        # Not by the lineup's id, since the variants in a sweep are all dealt the same cards.
        rotation = tuple(deal_names(block.bots)), block.rotation
        if kept := self._kept.get(key):
            seen = kept.last_deals.get(rotation, -1) >= block.deals[0].number
            if seen or not kept.process.alive:
                self._drop(key)
        kept = self._kept.pop(key, None) or _Kept(self._start(block, seat), {})
        kept.last_deals[rotation] = block.deals[-1].number
        self._kept[key] = kept
        return kept.process

    def trim(self, block: Block) -> frozenset[SeatedBot]:
        """After `block`, end the processes that are not worth keeping. Return the others."""
        for key, (process, _) in list(self._kept.items()):
            cut_short = process.closed or process.open_games
            if cut_short or key.seated.bot in block.departed:
                self._drop(key)
        # The block's own processes fitted while it was played, and the next block may want them.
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
