"""How much memory and scratch space a bot's process uses, by the kernel's account.

RLIMIT_DATA refuses an ordinary allocation that would pass the limit. It misses stacks, shared
mappings, pages made read-only after they were written, page tables and files. These readings
count them all, and the referee ends a process that is over.
"""

import mmap
import os
import re
import time
from contextlib import suppress
from typing import NamedTuple

from conquian_arena.errors import MachineFault
from conquian_arena.sandbox.limits import SCRATCH_BYTES, SCRATCH_FILES, SHARED_MAPPING
from conquian_arena.sandbox.scratch import Scratch

_SURVEY_EVERY = 0.1  # seconds between readings of mappings and files, which are slower
_STATUS = re.compile(rb"\n(VmRSS|RssAnon|VmData|VmPTE|VmSwap|Threads):\s+(\d+)")
_NEEDED = (b"VmRSS", b"VmData", b"Threads")
_MAPPING = re.compile(r"(\w+)-(\w+) \S+ (\w+) \S+ (\d+) +(.*)")
_SHARED_ANONYMOUS = ("/dev/zero (deleted)", "[anon_shmem:")


class Size(NamedTuple):
    threads: int = 0
    used: int = 0  # bytes that count against the memory limit, the scratch folder among them
    resident: int = 0  # bytes in memory, shared libraries among them
    allocated: int = 0  # bytes that count against RLIMIT_DATA, whether touched or not
    scratch: int = 0  # bytes
    scratch_files: int = 0

    @property
    def memory(self) -> int:
        """How near it is to the memory limit, which holds for both counts."""
        return max(self.used, self.allocated)

    @property
    def scratch_full(self) -> bool:
        return self.scratch >= SCRATCH_BYTES or self.scratch_files > SCRATCH_FILES


class Meter:
    """Reads the size of one process, on Linux. Raises MachineFault if the kernel hides it."""

    def __init__(self, pid: int, scratch: Scratch | None = None) -> None:
        # A bot's own status cannot show this: it loses its memory fields as the bot ends.
        given = _read_status("/proc/self")
        if missing := [name.decode() for name in _NEEDED if name not in given]:
            raise MachineFault(
                "This machine cannot hold bots to their limits on memory and threads, because "
                f"/proc/self/status lacks {', '.join(missing)}. Run them under an ordinary Linux "
                "kernel, such as a virtual machine's."
            )
        self._pid, self._scratch = pid, scratch
        self._proc = f"/proc/{pid}"
        self._survey_due = 0.0
        self._shared = 0
        self._files = (0, 0)

    def size(self, *, fresh: bool = False) -> Size:
        """Zero once the process has gone. Unless `fresh`, its slower parts may be a little old."""
        try:
            status = self._status()
        except OSError:
            return Size()
        if fresh or time.monotonic() >= self._survey_due:
            with suppress(OSError):  # it is ending
                self._survey()
            self._survey_due = time.monotonic() + _SURVEY_EVERY
        elif self._scratch and self._scratch.quick_to_measure:
            with suppress(OSError):
                self._files = self._scratch.measure(self._proc, {})
        # Where private pages are not told apart, as under gVisor, all resident ones count.
        resident, allocated = status[b"VmRSS"], status[b"VmData"]
        own = status.get(b"RssAnon", resident) + status.get(b"VmPTE", 0) + status.get(b"VmSwap", 0)
        used = (own << 10) + self._shared + self._files[0]
        return Size(status[b"Threads"], used, resident << 10, allocated << 10, *self._files)

    def _status(self) -> dict[bytes, int]:
        with suppress(OSError):
            if b"VmRSS" in (status := _read_status(self._proc)):
                return status
        # A thread that has ended shows no memory, even the first, and the others may run on.
        for thread in os.listdir(f"/proc/{self._pid}/task"):
            self._proc = f"/proc/{self._pid}/task/{thread}"
            with suppress(OSError):
                if b"VmRSS" in (status := _read_status(self._proc)):
                    return status
        raise ProcessLookupError

    def _survey(self) -> None:
        shared: dict[int, int] = {}
        deleted: dict[int, str] = {}
        with open(f"{self._proc}/maps", "rb") as maps:
            lines = os.fsdecode(maps.read()).split("\n")
        for line in lines:
            if line.endswith(("(deleted)", "]")) and (found := _MAPPING.match(line)):
                start, end, offset = (int(number, 16) for number in found.groups()[:3])
                inode, path = int(found[4]), found[5]
                if path.startswith(_SHARED_ANONYMOUS):
                    shared[inode] = max(shared.get(inode, 0), offset + end - start)
                else:
                    deleted[inode] = path
        self._shared = max(sum(shared.values()), self._most_shared(len(shared) - 1))
        if self._scratch:
            self._files = self._scratch.measure(self._proc, deleted)

    def _most_shared(self, mappings: int) -> int:
        """The most that this many shared mappings could hold.

        One keeps all its pages while any part of it is mapped, so its present length proves
        nothing. But the filter caps its first length, and each page took a page fault.
        """
        if mappings < 1:
            return 0
        with open(f"/proc/{self._pid}/stat", "rb") as stat:
            page_faults = int(stat.read().rpartition(b")")[2].split()[7])
        return min(mappings * SHARED_MAPPING, page_faults * mmap.PAGESIZE)


def _read_status(proc: str) -> dict[bytes, int]:
    """Those fields of _STATUS that are there. The kernel escapes the process's name."""
    with open(f"{proc}/status", "rb", buffering=0) as status:
        return {name: int(number) for name, number in _STATUS.findall(status.readall())}
