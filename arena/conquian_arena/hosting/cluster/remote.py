"""The runner's end of one Dask worker."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import asyncio
import pickle
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, TypeVar

from distributed import Client, Future

from conquian_arena.errors import ArenaError
from conquian_arena.hosting.cluster import release, station
from conquian_arena.hosting.cluster.parcels import Shelf
from conquian_arena.records.bots import Entrant
from conquian_arena.records.work import Block

T = TypeVar("T")


class Refusal(Exception):
    """A worker will do no work for this run. The text says why."""


@dataclass(frozen=True)
class Order:
    """What a run asks of every worker."""

    release: str
    sandbox: str
    bots: Sequence[Entrant]
    shelf: Shelf  # the league's
    deliveries: asyncio.Semaphore  # each holds a whole snapshot in memory


class Remote:
    def __init__(self, client: Client, address: str, threads: int, order: Order) -> None:
        self.address = address
        self.threads = threads
        self.sandbox: str | None = None  # known once it has enlisted
        self.refusal: str | None = None
        self.barred: dict[str, str] = {}  # why it cannot play a bot, by digest
        self.failed_starts: set[str] = set()  # those of them that it tried
        self.blocks: dict[int, Block] = {}  # being played or next in line, by id()
        self.tasks: set[asyncio.Task[None]] = set()
        self._client = client
        self._order = order
        self._lease = f"conquian-lease-{secrets.token_hex(8)}"
        self._enlistment: Future[Any] | None = None
        self._held: set[str] = set()
        self._turn = asyncio.Lock()
        self._numbers = count()

    def may_play(self, bots: Sequence[Entrant]) -> bool:
        """Whether it has raised no objection, which is so until it has enlisted."""
        return not self.refusal and all(bot.program.digest not in self.barred for bot in bots)

    async def enlist(self) -> None:
        order = self._order
        programs = [bot.program for bot in order.bots]
        try:
            if objection := await self._call(release.objection, order.release):
                raise Refusal(objection)
            # The worker keeps its station for as long as we keep this future.
            arguments = self._lease, order.sandbox, programs, order.shelf.digest_of
            self._enlistment = self._submit(self._lease, 1, station.enlist, *arguments)
            terms: station.Terms = await self._enlistment
        except ImportError as error:
            raise Refusal(f"It lacks release {order.release} of Conquian Arena: {error}.") from None
        except ArenaError as error:
            raise Refusal(str(error)) from None
        self.sandbox, self._held, self.barred = terms

    async def play(self, block: Block) -> station.Outcome:
        # Blocks keep their order: a bot's process is replaced if its deals go backwards.
        async with self._turn:
            for bot in block.seats:
                await self._deliver(bot)
        number = next(self._numbers)
        # A worker has no use for where a bot came from.
        seats = tuple(Entrant(bot.id, bot.name, bot.version, bot.program) for bot in block.seats)
        key = f"conquian-block-{secrets.token_hex(8)}"
        future = self._submit(key, -number, station.play, self._lease, replace(block, seats=seats))
        try:
            outcome: station.Outcome = await future
        finally:
            future.release()
        return outcome

    async def dismiss(self) -> None:
        await self._call(station.dismiss, self._lease)

    def abandon(self) -> None:
        for task in self.tasks:
            task.cancel()
        if self._enlistment:
            self._enlistment.release()

    async def _deliver(self, bot: Entrant) -> None:
        if bot.program.digest in self._held:
            return
        async with self._order.deliveries:
            try:
                parcel = await asyncio.to_thread(self._order.shelf.pack, bot.program)
            except (ArenaError, OSError) as error:
                raise ArenaError(f"{bot.name} cannot be sent to the workers. {error}") from None
            try:
                await self._call(station.receive, self._lease, bot.program, parcel)
            except ArenaError as error:
                raise Refusal(str(error)) from None
        self._held.add(bot.program.digest)

    def _submit(
        self, key: str, priority: int, function: Callable[..., object], *arguments: object
    ) -> "Future[Any]":
        """Run it as a task, in one of the worker's threads."""
        call = pickle.dumps(_Call(function, arguments))
        future: Future[Any] = self._client.submit(
            pickle.loads, call, key=key, priority=priority, workers=[self.address]
        )
        return future

    async def _call(self, function: Callable[..., T], *arguments: object) -> T:
        """Run it at once, however busy the worker's threads are."""
        call = pickle.dumps(_Call(function, arguments))
        answers: dict[str, T] = await self._client.run(
            asyncio.to_thread, pickle.loads, call, workers=[self.address]
        )
        return answers[self.address]


@dataclass(frozen=True)
class _Call:
    """Unpickling it makes the call.

    A scheduler unpickles the tasks that it is given. Wrapped like this they are plain bytes to it,
    so it needs no copy of the arena, and spends no time on a block's thousand tickets.
    """

    function: Callable[..., object]
    arguments: tuple[object, ...]

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self.function, self.arguments
