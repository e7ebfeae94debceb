"""Shares a run's blocks among the workers of a Dask cluster, as they come and go.

Each block is tied to a worker that has agreed to play it, so Dask never moves or repeats one: a
block that fails goes back to the run. There is one thread, and its event loop turns only inside
`reports` and `close`.
"""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import asyncio
from collections import defaultdict
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from time import monotonic

from conquian_arena.errors import ArenaError
from conquian_arena.hosting.cluster import release
from conquian_arena.hosting.cluster.parcels import Shelf
from conquian_arena.hosting.cluster.remote import Order, Refusal, Remote
from conquian_arena.hosting.cluster.scheduler import Scheduler
from conquian_arena.hosting.cluster.station import Forgotten
from conquian_arena.hosting.crew import Crew
from conquian_arena.records.bots import Entrant
from conquian_arena.records.work import Block, Report

_DEPTH = 2  # blocks for each thread: the next is at hand while the last one's games travel
_DELIVERIES = 4  # snapshots on their way at once
_ROLL_CALL = 0.25  # seconds between looks at the scheduler's list of workers
_SILENT_CALLS = 120  # counted, not timed, so that a runner may be paused
_GRACE = 3.0  # seconds for a willing worker to join, or for a dead one to leave the list
_PARTING = 1.0  # seconds for workers to hand in their finished games, once told to stop
_HANGING_UP = 0.15


class ClusterCrew(Crew):
    """Connects, or raises ArenaError. `tell` gets remarks for the user."""

    def __init__(
        self,
        scheduler: Scheduler,
        bots: Sequence[Entrant],
        shelf: Shelf,
        sandbox: str,
        jobs: int | None,
        tell: Callable[[str], None],
    ) -> None:
        deliveries = asyncio.Semaphore(_DELIVERIES)
        self._order = Order(release.installed(), str(sandbox), bots, shelf, deliveries)
        self._jobs = jobs or float("inf")
        self._tell = tell
        self._remotes: dict[str, Remote] = {}
        self._waiting: list[Block] = []
        self._news: list[tuple[Block, Report]] = []
        self._failure: BaseException | None = None
        self._changed = asyncio.Event()
        self._hosts: defaultdict[str, set[Remote]] = defaultdict(set)  # where each bot has played
        self._since_loss: set[int] = set()  # the blocks handed out since the last loss, by id()
        self._stuck_since: float | None = None
        self._closing = False
        self._loop = asyncio.new_event_loop()
        # Dask leaves failed tasks behind when a connection breaks, which we report ourselves.
        self._loop.set_exception_handler(lambda loop, context: None)
        try:
            self._client, self._address = self._loop.run_until_complete(scheduler.connect())
        except BaseException:
            self._end_loop()
            raise
        self._watcher = self._spawn(self._watch())

    @property
    def size(self) -> int:
        return int(max(1, min(self._jobs, sum(remote.threads for remote in self._ready))))

    @property
    def has_room(self) -> bool:
        if not self._waiting and not any(remote.blocks for remote in self._remotes.values()):
            return True
        # Blocks that only a busy worker can play must not keep the others idle.
        return bool(self._with_room()) and len(self._waiting) < 4 * _DEPTH * self.size

    def start(self, block: Block) -> None:
        if not self._hand_out(block):
            self._waiting.append(block)

    def reports(self, timeout: float) -> list[tuple[Block, Report]]:
        self._loop.run_until_complete(self._await_change(timeout))
        if self._failure and not self._news:
            raise self._failure
        self._waiting = [block for block in self._waiting if not self._hand_out(block)]
        news, self._news = self._news, []
        return news

    def close(self) -> list[tuple[Block, Report]]:
        if not self._closing:
            self._closing = True
            self._loop.run_until_complete(self._part())
            self._end_loop()
        news, self._news = self._news, []
        return news

    # Handing out blocks

    @property
    def _ready(self) -> list[Remote]:
        return [r for r in self._remotes.values() if r.sandbox and not r.refusal]

    def _with_room(self) -> list[Remote]:
        ready = self._ready
        thinking = sum(min(len(r.blocks), r.threads) for r in ready)
        # A block that waits behind another sets no more bots thinking.
        return [
            r
            for r in ready
            if len(r.blocks) < _DEPTH * r.threads
            and (thinking < self._jobs or len(r.blocks) >= r.threads)
        ]

    def _hand_out(self, block: Block) -> bool:
        willing = [remote for remote in self._with_room() if remote.may_play(block.seats)]
        if self._failure or not willing:
            return False
        remote = min(willing, key=lambda remote: len(remote.blocks) / remote.threads)
        remote.blocks[id(block)] = block
        self._since_loss.add(id(block))
        self._set_to(remote, self._play(remote, block))
        return True

    async def _play(self, remote: Remote, block: Block) -> None:
        reports, failure = await remote.play(block)
        for report in reports:
            if report.games:
                self._news.append((block, Report(report.games, report.sandbox)))
                for bot in block.seats:
                    self._hosts[bot.program.digest].add(remote)
            if report.cannot_start:
                # This machine may lack a package that the others have, so nobody is blamed yet.
                seat, why = report.cannot_start
                self._bar(remote, block.seats[seat], why)
        self._hand_back(remote, block, lost=any(report.lost for report in reports))
        if failure:
            raise Refusal(failure)

    def _hand_back(self, remote: Remote, block: Block, *, lost: bool) -> None:
        """A run gives up after a few losses in a row. One outage counts once, however wide."""
        del remote.blocks[id(block)]
        if lost := lost and id(block) in self._since_loss:
            self._since_loss.clear()
        self._since_loss.discard(id(block))
        self._news.append((block, Report([], "", ended=True, lost=lost)))
        self._changed.set()

    def _bar(self, remote: Remote, bot: Entrant, why: str) -> None:
        if bot.program.digest not in remote.barred:
            remote.barred[bot.program.digest] = why
            remote.failed_starts.add(bot.program.digest)
            self._tell(f"Worker {remote.address} cannot start {bot.name}. {why}")

    # Workers that come and go

    async def _watch(self) -> None:
        empty = False
        while True:
            listed = await self._roll_call()
            for address in self._remotes.keys() - listed.keys():
                self._lose(self._remotes[address])
            for address in listed.keys() - self._remotes.keys():
                remote = Remote(self._client, address, listed[address], self._order)
                self._remotes[address] = remote
                self._set_to(remote, self._enlist(remote))
            if not listed and not empty:
                self._tell(
                    f"The cluster has no workers. Waiting for one: dask worker {self._address}"
                )
            empty = not listed
            self._settle_the_stuck()
            await asyncio.sleep(_ROLL_CALL)

    async def _roll_call(self) -> dict[str, int]:
        """The threads of each worker, by its address."""
        if self._client.status == "running":
            answer: asyncio.Future[dict[str, int]] = asyncio.ensure_future(self._client.nthreads())
            for _ in range(_SILENT_CALLS):
                await asyncio.wait([answer], timeout=_ROLL_CALL)
                if answer.done() and not answer.exception():
                    return answer.result()
                if answer.done() or self._client.status != "running":
                    break
        raise ArenaError(
            f"The Dask scheduler at {self._address} has stopped answering. No bot was blamed, and "
            "the finished games are stored. Once it is back, run the same command to go on."
        )

    async def _enlist(self, remote: Remote) -> None:
        await remote.enlist()
        if self._order.sandbox == "none" != remote.sandbox:
            self._tell(
                f"Worker {remote.address} keeps its sandbox ({remote.sandbox}), since it was not "
                "started with CONQUIAN_SANDBOX=none."
            )
        for bot in self._order.bots:
            if why := remote.barred.get(bot.program.digest):
                self._tell(f"Worker {remote.address} refuses to play {bot.name}. {why}")
        self._changed.set()

    def _set_to(self, remote: Remote, work: Coroutine[None, None, None]) -> None:
        task = self._spawn(self._attend(remote, work))
        remote.tasks.add(task)
        task.add_done_callback(remote.tasks.discard)
        task.add_done_callback(lambda _: work.close())  # it may be cancelled before it begins

    async def _attend(self, remote: Remote, work: Coroutine[None, None, None]) -> None:
        try:
            await work
        except Refusal as refusal:
            self._refuse(remote, str(refusal))
        except Forgotten:
            self._lose(remote)
        except ArenaError:
            raise
        except Exception as error:
            # If the worker has died, the roll call will see it and cancel this task.
            await asyncio.sleep(_GRACE)
            self._refuse(remote, f"It failed with {type(error).__name__}: {error}")

    def _refuse(self, remote: Remote, why: str) -> None:
        if not self._closing:
            remote.refusal = why
            self._tell(f"Worker {remote.address} refuses the work. {why}")
            self._take_back(remote, lost=False)

    def _lose(self, remote: Remote) -> None:
        if not self._closing:
            del self._remotes[remote.address]
            if remote.blocks:
                self._tell(f"Worker {remote.address} was lost. Its games will be played again.")
            self._take_back(remote, lost=True)

    def _take_back(self, remote: Remote, *, lost: bool) -> None:
        remote.abandon()
        for block in list(remote.blocks.values()):
            self._hand_back(remote, block, lost=lost)

    def _settle_the_stuck(self) -> None:
        """Deal with the blocks that every worker has turned down."""
        remotes = list(self._remotes.values())
        stuck = [b for b in self._waiting if not any(r.may_play(b.seats) for r in remotes)]
        if not (remotes and stuck):
            self._stuck_since = None
            return
        self._stuck_since = self._stuck_since or monotonic()
        if monotonic() < self._stuck_since + _GRACE:
            return
        for block in stuck:
            if not (fault := self._own_fault(block)):
                raise ArenaError(
                    f"No worker is left that can play {' v '.join(b.name for b in block.seats)}, "
                    "for the reasons above. No bot was blamed, and the finished games are stored. "
                    "Mend or add a worker, and run the same command to go on."
                )
            self._waiting = [other for other in self._waiting if other is not block]
            self._news.append((block, Report([], "", ended=True, cannot_start=fault)))
            self._changed.set()

    def _own_fault(self, block: Block) -> tuple[int, str] | None:
        """A seat whose bot starts on no worker, not even one where it has played; and why."""
        for seat, bot in enumerate(block.seats):
            digest = bot.program.digest
            witnesses = [r for r in self._remotes.values() if digest in r.failed_starts]
            if (
                witnesses
                and not any(remote.may_play([bot]) for remote in self._remotes.values())
                and all(digest in remote.failed_starts for remote in self._hosts[digest])
            ):
                return seat, witnesses[0].barred[digest]
        return None

    # The event loop

    def _spawn(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        def note_failure(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and task.exception():
                self._failure = self._failure or task.exception()
                self._changed.set()

        task = self._loop.create_task(work)
        task.add_done_callback(note_failure)
        return task

    async def _await_change(self, timeout: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), timeout)
        self._changed.clear()

    async def _part(self) -> None:
        self._watcher.cancel()
        busy = [remote for remote in self._remotes.values() if remote.blocks]
        if playing := [task for remote in busy for task in remote.tasks]:
            for remote in busy:
                self._set_to(remote, remote.dismiss())
            await asyncio.wait(playing, timeout=_PARTING)
        # Workers end our bots once the scheduler sees us go, whether or not this gets through.
        await asyncio.wait([asyncio.ensure_future(self._client.close())], timeout=_HANGING_UP)

    def _end_loop(self) -> None:
        if tasks := asyncio.all_tasks(self._loop):
            for task in tasks:
                task.cancel()
            self._loop.run_until_complete(asyncio.wait(tasks, timeout=_HANGING_UP))
        self._loop.close()
