"""Submits each block as a Dask task, restricted to the workers that can play it.

Dask picks the worker, and runs the task elsewhere if that one dies. The client has a thread and an
event loop of its own, so the caller may be in any thread, or in a loop that is already running.
"""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import asyncio
import logging
import pickle
import secrets
from collections import defaultdict
from collections.abc import Coroutine, Sequence
from concurrent.futures import CancelledError as DaskCancelled
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from time import monotonic

from distributed import KilledWorker

from conquian_arena.errors import ArenaError
from conquian_arena.records.blocks import Block, FailedStart, Report
from conquian_arena.records.bots import BotVersion, Program
from conquian_arena.workers.cluster import tasks
from conquian_arena.workers.cluster.address import ClusterAddress
from conquian_arena.workers.cluster.client import dask_silenced, open_client, pickled_call
from conquian_arena.workers.cluster.workers import POLL, Worker, Workers
from conquian_arena.workers.pool import WorkerPool

_BLOCKS_PER_THREAD = 2  # so that a thread has work while its last block's games travel
_JOIN_WAIT = 3.0  # seconds for another worker to join, once all have refused a block
_STOP_WAIT = 1.0  # seconds for workers to return their finished games, once told to stop

_log = logging.getLogger("conquian_arena")


class ClusterPool(WorkerPool):
    def __init__(
        self,
        address: ClusterAddress,
        bots: Sequence[BotVersion],
        snapshots: Path,
        sandbox: str,
        jobs: int | None,
    ) -> None:
        self._jobs = jobs
        self._unfinished = 0  # blocks
        self._reports: SimpleQueue[tuple[Block, Report]] = SimpleQueue()
        self._failure: BaseException | None = None
        self._closing = Event()
        # These belong to the client's thread.
        self._playing: set[asyncio.Task[None]] = set()
        self._played_on: defaultdict[Program, set[Worker]] = defaultdict(set)  # by a bot's digest
        self._losses = 0
        connected: Future[None] = Future()

        async def main() -> None:
            self._loop = asyncio.get_running_loop()
            # Dask leaves failed tasks behind when a connection breaks.
            self._loop.set_exception_handler(lambda loop, context: None)
            try:
                async with open_client(address) as self._client:
                    self._url = self._client.scheduler.address  # type: ignore[union-attr]
                    self._workers = Workers(self._client, bots, snapshots, str(sandbox))
                    connected.set_result(None)
                    await self._serve()
            except Exception as error:
                connected.set_exception(error)

        self._thread = Thread(target=dask_silenced()(asyncio.run), args=[main()], daemon=True)
        self._thread.start()
        try:
            connected.result()
        except BaseException:
            self.close()
            raise

    @property
    def size(self) -> int:
        threads = max(1, self._workers.threads)
        return min(threads, self._jobs or threads)

    @property
    def has_room(self) -> bool:
        # Dask starts a block wherever a thread is free, so --jobs must cap the blocks that it has.
        capped = self.size < self._workers.threads or not self._workers.threads
        return self._unfinished < self.size * (1 if capped else _BLOCKS_PER_THREAD)

    def start(self, *blocks: Block) -> None:
        [block] = blocks
        self._unfinished += 1
        self._loop.call_soon_threadsafe(lambda: self._playing.add(self._spawn(self._play(block))))

    def reports(self, timeout: float) -> list[tuple[Block, Report]]:
        reports = self._take_reports(timeout)
        if self._failure and not any(report.games for _, report in reports):
            raise self._failure
        return reports

    def close(self) -> list[tuple[Block, Report]]:
        self._closing.set()
        self._thread.join(3 * _STOP_WAIT)
        return self._take_reports(0)

    def _take_reports(self, timeout: float) -> list[tuple[Block, Report]]:
        reports: list[tuple[Block, Report]] = []
        with suppress(Empty):
            while True:
                reports.append(self._reports.get(timeout=0 if reports else timeout))
        self._unfinished -= sum(report.ended for _, report in reports)
        return reports

    # The rest runs in the client's thread.

    async def _serve(self) -> None:
        following = self._spawn(self._workers.follow())
        while not self._closing.is_set():
            await asyncio.sleep(0.05)
        following.cancel()
        ready = [address for address, worker in self._workers.by_address.items() if worker.ready]
        if self._playing and ready and self._client.status == "running":
            # Even if this does not get through, workers end our bots once the client has gone.
            self._spawn(self._client.run(tasks.stop, self._client.id, workers=ready))
            await asyncio.wait(self._playing, timeout=_STOP_WAIT)

    def _spawn(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        def finished(task: asyncio.Task[None]) -> None:
            self._playing.discard(task)
            error = None if task.cancelled() else task.exception()
            if isinstance(error, OSError | DaskCancelled):
                error = ArenaError(
                    f"The Dask scheduler at {self._url} has stopped answering. No bot was blamed, "
                    "and the finished games are stored. Once it is back, run the same command to "
                    "go on."
                )
            self._failure = self._failure or error

        task = asyncio.create_task(work)
        task.add_done_callback(finished)
        return task

    async def _play(self, block: Block) -> None:
        """Report the block's games and its end. The run deals again whatever was not played."""
        losses_before = self._losses
        end = Report([], "", ended=True)
        if not (workers := await self._workers_for(block)):
            end = replace(end, cannot_start=self._seat_to_blame(block))
        elif played := await self._submit(block, workers):
            worker, outcome = played
            self._receive(block, outcome, worker)
            end = replace(end, lost=any(report.lost for report in outcome.reports))
        elif self._losses == losses_before:
            # A run gives up after a few losses in a row, so one outage must count only once.
            self._losses += 1
            end = replace(end, lost=True)
        self._reports.put((block, end))

    async def _workers_for(self, block: Block) -> dict[str, Worker]:
        """Wait for workers that can play the block. Return none if they have all refused."""
        deadline = monotonic() + _JOIN_WAIT
        while monotonic() < deadline:
            workers = self._workers.by_address.values()
            willing = [worker for worker in workers if worker.may_play(block.bots)]
            if ready := {worker.address: worker for worker in willing if worker.ready}:
                return ready
            await asyncio.sleep(POLL / 4)
            if willing or not workers:
                deadline = monotonic() + _JOIN_WAIT
        return {}

    async def _submit(
        self, block: Block, workers: dict[str, Worker]
    ) -> tuple[Worker, tasks.Played] | None:
        """Who played the block, and what came of it. None if it was lost with its workers."""
        # Where a bot came from stays on the runner.
        bots = tuple(BotVersion(bot.id, bot.name, bot.version, bot.program) for bot in block.bots)
        future = self._client.submit(
            pickle.loads,
            pickled_call(tasks.play, self._client.id, replace(block, bots=bots)),
            key=f"conquian_block-{secrets.token_hex(16)}",
            workers=list(workers),
            fifo_timeout="0ms",  # keeps the order: a bot is restarted if its deals go backwards
        )
        outcome: asyncio.Future[tasks.Played] = asyncio.ensure_future(future)
        try:
            # Dask would wait for ever for a worker at one of these addresses.
            while any(worker.ready for worker in workers.values()):
                await asyncio.wait([outcome], timeout=POLL)
                if outcome.done():
                    result = outcome.result()
                    holders = (await self._client.who_has([future]))[future.key]
                    return (workers[holders[0]], result) if holders else None
            return None
        except KilledWorker:
            return None
        finally:
            outcome.cancel()
            future.release()

    def _receive(self, block: Block, outcome: tasks.Played, worker: Worker) -> None:
        if outcome.failure:
            worker.refuse(outcome.failure)
        elif not outcome.reports and worker.ready and not self._closing.is_set():
            self._workers.forget(worker.address)
        for report in outcome.reports:
            if report.games:
                self._reports.put((block, Report(report.games, report.sandbox)))
                for bot in block.bots:
                    self._played_on[bot.program].add(worker)
            if report.cannot_start:
                # This machine may lack a package that the others have, so nobody is blamed yet.
                seat, why, _ = report.cannot_start
                bot = block.bots[seat]
                if bot.program not in worker.cannot_start:
                    worker.cannot_start[bot.program] = report.cannot_start
                    _log.info(f"Worker {worker.address} cannot start {bot.name}. {why}")

    def _seat_to_blame(self, block: Block) -> FailedStart:
        """A seat whose bot starts on no worker, not even those where it has played; and why."""
        workers = self._workers.by_address.values()
        for seat, bot in enumerate(block.bots):
            program = bot.program
            failed = [worker for worker in workers if program in worker.cannot_start]
            if (
                failed
                and not any(worker.may_play([bot]) for worker in workers)
                and all(program in worker.cannot_start for worker in self._played_on[program])
            ):
                return failed[0].cannot_start[program]._replace(seat=seat)
        raise ArenaError(
            f"No worker is left that can play {' v '.join(bot.name for bot in block.bots)}, "
            "for the reasons above. No bot was blamed, and the finished games are stored. "
            "Mend or add a worker, and run the same command to go on."
        )
