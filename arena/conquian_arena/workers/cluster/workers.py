"""Sets up each worker that Dask lists, and knows which of them can play which bots."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import asyncio
import logging
import os
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from distributed import Client, Future

from conquian_arena.errors import ArenaError
from conquian_arena.records.blocks import FailedStart
from conquian_arena.records.bots import BotVersion, Program
from conquian_arena.workers.cluster import release, tasks
from conquian_arena.workers.cluster.client import pickled_call

POLL = 0.2  # seconds

_log = logging.getLogger("conquian_arena")


@dataclass(eq=False)
class Worker:
    address: str
    threads: int
    ready: bool = False
    refused: bool = False
    cannot_contain: dict[Program, str] = field(default_factory=dict)  # the reason for each
    cannot_start: dict[Program, FailedStart] = field(default_factory=dict)
    session: "Future[Any] | None" = None  # the worker keeps our bots for as long as we hold this

    def may_play(self, bots: Sequence[BotVersion]) -> bool:
        """Whether nothing is known against it. It may not be ready yet."""
        programs = {bot.program for bot in bots}
        return not self.refused and programs.isdisjoint(self.cannot_contain | self.cannot_start)

    def refuse(self, why: str) -> None:
        if not self.refused:
            _log.info(f"Worker {self.address} refuses the work. {why}")
        self.ready, self.refused, self.session = False, True, None


class Workers:
    def __init__(
        self, client: Client, bots: Sequence[BotVersion], snapshots: Path, sandbox: str
    ) -> None:
        self.by_address: dict[str, Worker] = {}
        self.threads = 0  # of those that are ready
        self._client = client
        self._bots = bots
        self._snapshots = snapshots
        self._sandbox = sandbox
        self._release = release.installed()
        self._setting_up: dict[str, asyncio.Task[None]] = {}
        self._uploads = asyncio.Semaphore(4)  # each holds a whole snapshot in memory

    async def follow(self) -> None:
        """Keep up with the scheduler's list of workers, until the scheduler is lost."""
        listed = None
        while self._client.status == "running":
            before, listed = listed, await self._client.nthreads()
            for address in self.by_address.keys() - listed.keys():
                if self.by_address[address].ready:
                    _log.info(f"Worker {address} was lost. Its games will be played again.")
                self.forget(address)
            if not listed and before != listed:
                url = self._client.scheduler.address  # type: ignore[union-attr]
                _log.info(f"The cluster has no workers. Waiting for one: dask worker {url}")
            for address in listed.keys() - self.by_address.keys():
                worker = self.by_address[address] = Worker(address, listed[address])
                self._setting_up[address] = asyncio.create_task(self._set_up_or_refuse(worker))
            self.threads = sum(w.threads for w in self.by_address.values() if w.ready)
            await asyncio.sleep(POLL)
        raise ConnectionError

    def forget(self, address: str) -> None:
        """If Dask still lists the worker, it will be set up afresh."""
        worker = self.by_address.pop(address)
        worker.ready, worker.session = False, None
        self._setting_up.pop(address).cancel()

    async def _set_up_or_refuse(self, worker: Worker) -> None:
        try:
            await self._set_up(worker)
        except ArenaError as error:
            worker.refuse(str(error))
        except ImportError as error:
            worker.refuse(f"It lacks release {self._release} of Conquian Arena: {error}.")
        except Exception as error:
            await asyncio.sleep(5 * POLL)  # if it has died, this task is cancelled meanwhile
            worker.refuse(f"It failed with {type(error).__name__}: {error}")

    async def _set_up(self, worker: Worker) -> None:
        client, address = self._client, worker.address
        answers = await client.run(release.objection, self._release, workers=[address])
        if objection := answers[address]:
            raise ArenaError(objection)
        programs = [bot.program for bot in self._bots]
        call = pickled_call(tasks.set_up, client.id, self._sandbox, programs)
        worker.session = client.submit(pickle.loads, call, workers=[address], pure=False)
        setup: tasks.Setup = await worker.session
        if self._sandbox == "none" != setup.sandbox:
            _log.info(
                f"Worker {address} keeps its sandbox ({setup.sandbox}), since it was not "
                "started with CONQUIAN_SANDBOX=none."
            )
        storing = []
        for bot in self._bots:
            if why := setup.refused.get(bot.program):
                _log.info(f"Worker {address} refuses to play {bot.name}. {why}")
            for needed in setup.missing.intersection(bot.program.snapshots):
                setup.missing.remove(needed)
                snapshot = await self._upload(bot.name, needed, address)
                storing.append(client.submit(pickle.loads, snapshot, workers=[address], pure=False))
        await client.gather(storing)
        worker.cannot_contain, worker.ready = setup.refused, True

    async def _upload(self, name: str, program: Program, address: str) -> object:
        """Dask's future for a call that stores the snapshot, placed on that worker."""
        async with self._uploads:
            contents = _read_files(self._snapshots / program.digest)
            call = pickled_call(tasks.store_snapshot, name, program, contents)
            return await self._client.scatter(call, workers=[address], hash=False, direct=False)


def _read_files(root: Path) -> dict[str, bytes]:
    """By relative path. A snapshot's names are UTF-8 in any locale."""
    return {
        os.fsencode(file.relative_to(root).as_posix()).decode(): file.read_bytes()
        for file in root.rglob("*")
        if file.is_file()
    }
