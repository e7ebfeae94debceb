"""Plays blocks on this machine, and keeps bots' processes between them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event
from time import monotonic
from typing import NamedTuple, Self

from conquian_arena.hosting.process import BotProcess, Stopped
from conquian_arena.hosting.sandbox import Sandbox
from conquian_arena.records.work import Block, Place, Played, Report
from conquian_arena.referee.block import BlockReferee
from conquian_arena.referee.faults import START_ATTEMPTS, CannotStart

MAX_IDLE = 12  # processes; starting one costs as much as a few hundred quick games
MAX_IDLE_MEMORY = 600 << 20
_REPORT_EVERY = 0.2  # seconds


class _Key(NamedTuple):
    run: str
    place: Place


class _Kept(NamedTuple):
    process: BotProcess
    dealt: dict[tuple[int, int], int]  # the last deal that it has seen, by table and rotation


class Host:
    """Use it from one thread, which must outlive it. Setting `stop` ends a block early."""

    def __init__(self, sandbox: Sandbox, snapshots: Path, stop: Event | None = None) -> None:
        self._sandbox = sandbox
        self._snapshots = snapshots
        self._stop = stop
        self._kept: dict[_Key, _Kept] = {}  # the longest idle first
        self._seat = 0  # the latest to be started
        self._starting = 0.0  # seconds, in this block

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for key in list(self._kept):
            self._drop(key)

    def play(self, block: Block) -> Iterator[Report]:
        """Report games as they finish. The last report has `ended` set."""
        games: list[Played] = []
        cannot_start = None
        reported, self._starting = monotonic(), 0.0
        try:
            for finished in BlockReferee(block, lambda seat: self._process(block, seat)).play():
                games += finished
                if games and monotonic() - reported > _REPORT_EVERY:
                    yield Report(games, self._sandbox.name)
                    games, reported = [], monotonic()
        except CannotStart as error:
            cannot_start = self._seat, str(error)
        except Stopped:
            pass
        self._trim()
        yield Report(
            games,
            self._sandbox.name,
            ended=True,
            cannot_start=cannot_start,
            starting=self._starting,
            warm=frozenset(key.place for key in self._kept),
        )

    def _process(self, block: Block, seat: int) -> BotProcess:
        key = _Key(block.run, Place(block.seats[seat].id, seat))
        sitting = block.table, block.rotation
        kept = self._kept.get(key)
        if kept and (
            not kept.process.alive or kept.dealt.get(sitting, -1) >= block.tickets[0].deal
        ):
            self._drop(key)
        began = monotonic()
        kept = self._kept.pop(key, None) or _Kept(self._start(block, seat), {})
        self._starting += monotonic() - began
        kept.dealt[sitting] = block.tickets[-1].deal
        self._kept[key] = kept
        return kept.process

    def _start(self, block: Block, seat: int) -> BotProcess:
        self._seat = seat
        program = block.seats[seat].program
        folder = self._snapshots / program.digest
        start = partial(
            BotProcess, self._sandbox, program, folder, block.rules, block.limits, self._stop
        )
        for _ in range(START_ATTEMPTS - 1):
            with suppress(CannotStart):
                return start()
        return start()

    def _trim(self) -> None:
        for key, (process, _) in list(self._kept.items()):
            if process.closed or process.held:  # one that holds games was left in mid-block
                self._drop(key)
        while len(self._kept) > MAX_IDLE or (
            len(self._kept) > 2
            and sum(kept.process.size.resident for kept in self._kept.values()) > MAX_IDLE_MEMORY
        ):
            self._drop(next(iter(self._kept)))

    def _drop(self, key: _Key) -> None:
        self._kept.pop(key).process.close()
