"""Plays blocks on a Dask cluster. Dask is optional, so only `connect` imports it.

`tasks` runs on the workers, `release` at both ends, and the other modules on the runner.
"""

from collections.abc import Sequence
from pathlib import Path

from conquian_arena.records.bots import BotVersion
from conquian_arena.workers.cluster.address import ClusterAddress
from conquian_arena.workers.pool import WorkerPool

__all__ = ["ClusterAddress", "connect"]


def connect(
    address: ClusterAddress,
    bots: Sequence[BotVersion],
    snapshots: Path,
    sandbox: str,
    jobs: int | None,
) -> WorkerPool:
    """A pool of the cluster's workers, for these bots. Raises ArenaError if it is out of reach."""
    from conquian_arena.workers.cluster.pool import ClusterPool

    return ClusterPool(address, bots, snapshots, sandbox, jobs)
