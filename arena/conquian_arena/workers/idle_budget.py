"""How many bot processes a worker may keep idle. A start costs as much as hundreds of games."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from conquian_arena.sandbox.limits import soft_limit

MEMORY_SHARE = 1 / 3  # of what is free, for all the workers together
_MOST_PROCESSES = 256  # likewise; each has a dozen threads, and their number is limited
_LEAST_PROCESSES = 12  # for each worker, however many workers there are
_THREADS_EACH, _FILES_EACH = 64, 16  # generous, so that the bots in play never go short
# A container's limit, in versions 2 and 1 of cgroups. psutil sees only the machine.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class IdleBudget(NamedTuple):
    processes: int
    memory: int  # bytes


def idle_budget(workers: int) -> IdleBudget:
    """The part of this machine, as it is now, for each of this many workers."""
    processes = max(_MOST_PROCESSES // workers, _LEAST_PROCESSES)
    needs = {"RLIMIT_NPROC": _THREADS_EACH * workers, "RLIMIT_NOFILE": _FILES_EACH}
    for limit, need in needs.items():
        if (most := soft_limit(limit)) is not None:
            processes = min(processes, most // need)
    return IdleBudget(processes, int(_free_memory() * MEMORY_SHARE / workers))


def _free_memory() -> int:
    free = psutil.virtual_memory().available
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            free = min(free, int(Path(file).read_text()))
    return free
