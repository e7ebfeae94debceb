"""A bot's scratch folder: its home and temporary folder, for the life of one process."""

import os
import secrets
import stat
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress

from conquian_arena.sandbox import bubblewrap
from conquian_arena.sandbox.limits import SCRATCH_BYTES, SCRATCH_FILES

_BLOCK = 512  # the unit of st_blocks
_DEEPEST = 32  # folders within folders; the walk holds a descriptor for each
# The size of a deleted file that is only mapped cannot be read. This charge bounds their number.
_UNKNOWN_SIZE = SCRATCH_BYTES // 8

# Waits for a line or for the runner's death. The second try is for a bot that was still dying,
# or that made a folder with no permissions.
_CLEANER = """
read line
rm -rf -- "$1" || { sleep 1; chmod -R u+rwx -- "$1"; rm -rf -- "$1"; }
"""


class Scratch(ABC):
    path: str  # as the bot sees it
    quick_to_measure = False

    @abstractmethod
    def measure(self, proc: str, mapped: dict[int, str]) -> tuple[int, int]:
        """The bytes and files in use. OSError if the process has gone.

        `proc` is the process's folder in /proc. `mapped` has the deleted files that it maps, by
        inode.
        """

    @abstractmethod
    def remove(self) -> None:
        """Call it once the process has ended."""


class MountedScratch(Scratch):
    """A file system in memory that bubblewrap mounts, and that ends with the process."""

    path = bubblewrap.SCRATCH
    quick_to_measure = True

    def measure(self, proc: str, mapped: dict[int, str]) -> tuple[int, int]:
        found = os.statvfs(f"{proc}/root{self.path}")
        return (found.f_blocks - found.f_bfree) * found.f_frsize, found.f_files - found.f_ffree

    def remove(self) -> None:
        pass


class HostScratch(Scratch):
    """A folder of the host, with a small process that removes it even if the runner is killed."""

    def __init__(self) -> None:
        # Landlock does not hide stat, so only a name that cannot be guessed hides the files' sizes.
        name = f"conquian-scratch-{secrets.token_hex(16)}"
        self.path = os.path.join(os.path.realpath(tempfile.gettempdir()), name)
        self._cleaner = subprocess.Popen(
            ["/bin/sh", "-c", _CLEANER, "conquian-cleaner", self.path],
            cwd="/",
            env={"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            os.mkdir(self.path, 0o700)
        except OSError:
            self.remove()
            raise

    def measure(self, proc: str, mapped: dict[int, str]) -> tuple[int, int]:
        sizes: dict[int, int] = {}
        names = 0
        try:
            for found in _walk(self.path):
                sizes[found.st_ino] = found.st_blocks * _BLOCK
                names += 1
                if names > SCRATCH_FILES:
                    break
        except (PermissionError, RecursionError):  # what cannot be counted is over the cap
            names = SCRATCH_FILES + 1
        named = len(sizes)
        for number in os.listdir(f"{proc}/fd"):
            with suppress(FileNotFoundError):
                found = os.stat(f"{proc}/fd/{number}")
                if stat.S_ISREG(found.st_mode) and not found.st_nlink:
                    sizes[found.st_ino] = found.st_blocks * _BLOCK
        for inode, path in mapped.items():
            if path.startswith(self.path):
                sizes.setdefault(inode, _UNKNOWN_SIZE)
        return sum(sizes.values()), names + len(sizes) - named

    def remove(self) -> None:
        if self._cleaner.returncode is not None:
            return
        with suppress(OSError):
            os.rmdir(self.path)  # most bots write nothing, and this is quicker
            self._cleaner.kill()
        self._cleaner.communicate(b"\n")


def _walk(name: str, parent: int | None = None, depth: int = 0) -> Iterator[os.stat_result]:
    """Everything below a folder. It follows no link, even if the bot swaps one in meanwhile."""
    if depth > _DEEPEST:
        raise RecursionError
    folder = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError, NotADirectoryError):
                    found = entry.stat(follow_symlinks=False)
                    yield found
                    if stat.S_ISDIR(found.st_mode):
                        yield from _walk(entry.name, folder, depth + 1)
    finally:
        os.close(folder)
