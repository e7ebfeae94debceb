"""What a bot's process is due, whatever the limits of the shell that started the arena."""

import os
import sys
from contextlib import suppress

from conquian_arena.errors import MachineFault
from conquian_arena.sandbox.boot import STACK

if sys.platform != "win32":
    import resource

SCRATCH_BYTES = 256 << 20
SCRATCH_FILES = 1024  # folders and links count too
SHARED_MAPPING = 256 << 20  # bytes in one shared anonymous mapping; see usage.py
OPEN_FILES = 256  # also bounds the kernel's memory in pipes and sockets
OWN_THREADS = 256  # far above the referee's cap; it only stops a flood between the cap's checks
# Other runtimes allocate much that they never touch: Node 24 starts with 560 MiB of it.
UNTOUCHED = 1 << 30

_RESERVED = 1 << 30  # the least address space, beyond its memory, for libraries and reservations
_CPU_SECONDS = 600  # the least over a process's life

# What each limit is on, its option of `ulimit`, and that option's unit.
_ULIMIT = {
    "RLIMIT_AS": ("address space", "-v", 1024),
    "RLIMIT_CPU": ("CPU time", "-t", 1),
    "RLIMIT_DATA": ("memory", "-d", 1024),
    "RLIMIT_FSIZE": ("the size of a file", "-f", 1024),
    "RLIMIT_NOFILE": ("open files", "-n", 1),
    "RLIMIT_NPROC": ("processes and threads", "-u", 1),
    "RLIMIT_STACK": ("the stack", "-s", 1024),
}


def resource_limits(
    memory: int, threads: int, *, command: bool = False
) -> dict[str, tuple[int, int]]:
    """The soft and hard limits to set. MachineFault if one of the machine's is too low."""
    allocation = memory + UNTOUCHED if command else memory
    # A core limit of 1 byte also stops dumps piped to a crash reporter, which 0 does not.
    fixed = {"RLIMIT_CORE": _grant("RLIMIT_CORE", 1, least=0)}
    fixed["RLIMIT_DATA"] = _grant("RLIMIT_DATA", allocation, least=allocation)
    fixed["RLIMIT_AS"] = _grant("RLIMIT_AS", None, least=allocation + _RESERVED)
    fixed["RLIMIT_CPU"] = _grant("RLIMIT_CPU", None, least=_CPU_SECONDS)
    fixed["RLIMIT_NOFILE"] = _grant("RLIMIT_NOFILE", OPEN_FILES, least=OPEN_FILES)
    fixed["RLIMIT_FSIZE"] = _grant("RLIMIT_FSIZE", SCRATCH_BYTES, least=SCRATCH_BYTES)
    least = OWN_THREADS if os.getuid() else 0  # the kernel does not hold root to this limit
    fixed["RLIMIT_NPROC"] = _grant("RLIMIT_NPROC", threads, least=least)
    limits = {name: (value, value) for name, value in fixed.items()}
    # A bot may raise this one, for deep recursion.
    limits["RLIMIT_STACK"] = STACK, _grant("RLIMIT_STACK", None, least=STACK)
    return limits


def soft_limit(name: str) -> int | None:
    """This process's limit called `name`, such as RLIMIT_NOFILE, or None if it has none."""
    if sys.platform == "win32":
        return None
    soft = resource.getrlimit(getattr(resource, name))[0]
    return None if soft == resource.RLIM_INFINITY else soft


def raise_soft_limit(name: str) -> None:
    """Raise it to the hard limit, where the system allows that."""
    if sys.platform != "win32":
        limit = getattr(resource, name)
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (resource.getrlimit(limit)[1],) * 2)


def _grant(name: str, wanted: int | None, *, least: int) -> int:
    """`wanted`, or as much of it as the host allows. None asks for no limit."""
    hard = resource.getrlimit(getattr(resource, name))[1]
    if hard == resource.RLIM_INFINITY:
        return hard if wanted is None else wanted
    if hard < least:
        what, option, unit = _ULIMIT[name]
        raise MachineFault(
            f"This shell's hard limit on {what} (ulimit {option}) is {hard // unit}, and a bot "
            f"needs {least // unit}. No bot is to blame. Run the arena where that limit is higher."
        )
    return hard if wanted is None else min(wanted, hard)
