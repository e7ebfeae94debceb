"""Where a league's bots play: in sandboxed processes, on a cluster, or in this process.

What needs gRPC is imported only once a bot needs a process of its own.
"""

import os
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from conquian_arena.errors import ArenaError, UsageError
from conquian_arena.intake import Submission
from conquian_arena.intake.objects import BotObject
from conquian_arena.records.bots import BotVersion, Program
from conquian_arena.workers import cluster
from conquian_arena.workers.in_process import InProcessPool
from conquian_arena.workers.pool import WorkerPool

if TYPE_CHECKING:
    from conquian_arena.sandbox import Sandbox

SANDBOXES = ("auto", "bubblewrap", "landlock", "none")


class Players:
    def __init__(
        self,
        sandbox: str | None,
        private: Path | None = None,
        objects: dict[int, BotObject] | None = None,
    ) -> None:
        """Bots must not be able to read the folder `private`."""
        self.objects = {} if objects is None else objects  # those that play here, by version id
        self._sandbox_name = (sandbox or os.environ.get("CONQUIAN_SANDBOX") or "auto").lower()
        self._private = [private] if private else []
        self._approved: set[Program] = set()
        if self._sandbox_name not in SANDBOXES:
            raise UsageError(
                f"There is no sandbox called {self._sandbox_name[:40]!r}. "
                f"Choose one of {', '.join(SANDBOXES)}."
            )

    def approve(self, bot: Submission) -> None:
        """Let an author's bot play on a system with no sandbox, if it is an example or their own.

        It may ask at the terminal, and raises ArenaError otherwise. On Linux it does nothing.
        """
        from conquian_arena.sandbox import system_has_sandbox

        if self._sandbox_name == "auto" and not system_has_sandbox():
            from conquian_arena.workers.own_bots import require_own

            if not bot.as_version().is_example:
                require_own(bot.source)
            self._approved.update(bot.program.snapshots)

    @property
    def sandbox(self) -> "Sandbox":
        """The back end that was asked for, or else one that admits only the approved bots."""
        if not self._approved:
            return self._chosen
        from conquian_arena.sandbox.choice import uncontained

        return uncontained(only=frozenset(self._approved))

    @cached_property
    def _chosen(self) -> "Sandbox":
        from conquian_arena.sandbox import choose

        return choose(self._sandbox_name, private=self._private)

    def pool(
        self,
        bots: Collection[BotVersion],
        snapshots: Path,
        jobs: int | None,
        stop: Event,
        address: cluster.ClusterAddress | None = None,
    ) -> WorkerPool:
        """The workers for these bots. If any is an object, this process is the only worker."""
        here = {bot.id: self.objects[bot.id].make for bot in bots if bot.id in self.objects}
        for bot in bots:
            if bot.in_process and (address or bot.id not in here):
                raise ArenaError(
                    f"{bot.name} is a Python object, so it plays only in the program that "
                    "submitted it. Submit its file instead, or retire it."
                )
        if address:
            return cluster.connect(address, list(bots), snapshots, self._sandbox_name, jobs)
        if len(here) == len(bots):
            return InProcessPool(here, None)
        sandbox = self.sandbox
        for bot in bots:
            try:
                sandbox.admit(bot.program)
            except ArenaError as error:
                raise ArenaError(f"{bot.name} cannot play here. {error}") from None
        if here:
            from conquian_arena.workers.process_cache import ProcessCache

            return InProcessPool(here, ProcessCache(sandbox, snapshots, stop))
        from conquian_arena.workers.batches import cores
        from conquian_arena.workers.local import LocalPool

        return LocalPool(sandbox, snapshots, jobs or cores())
