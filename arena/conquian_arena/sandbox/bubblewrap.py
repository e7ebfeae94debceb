"""The bubblewrap back end: fresh namespaces, with read-only mounts of what a bot may see."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from conquian_arena.sandbox.limits import SCRATCH_BYTES
from conquian_arena.sandbox.readable_paths import DEVICES

FOLDER = "/bot"
PACKAGES = "/packages"
SCRATCH = "/tmp"
SOCKET = "/run/arena"


def locate() -> str:
    """The system's bwrap. OSError if there is none."""
    if found := shutil.which("bwrap"):
        return os.path.abspath(found)
    raise OSError("bwrap is not installed")


def can_size(bwrap: str) -> bool:
    """Whether it can cap a file system's bytes. Ubuntu 22.04's is too old."""
    return b"--size" in subprocess.run([bwrap, "--help"], capture_output=True).stdout


def wrap(
    bwrap: str,
    readable: Iterable[str],
    mounts: dict[str, str],
    socket: Path,
    exe: str,
    *,
    sized: bool,
) -> list[str]:
    """The start of a command line that runs the rest of it in the sandbox."""
    # No --die-with-parent: if bwrap is killed while it starts, its forked child waits for ever.
    # Instead, child.py has the bot killed when the runner ends, and bwrap exits with the bot.
    words = [bwrap, "--unshare-all", "--as-pid-1", "--cap-drop", "ALL", "--hostname", "arena"]
    # First, since a readable path may lie below it. Semaphores are files in /dev/shm.
    words += ["--size", str(SCRATCH_BYTES)] if sized else []
    words += ["--tmpfs", SCRATCH, "--symlink", SCRATCH, "/dev/shm"]
    for path in readable:
        if os.path.dirname(path) == "/" and os.path.islink(path):
            words += ["--symlink", os.readlink(path), path]
        else:
            words += ["--ro-bind-try", path, path]
    for path in DEVICES:
        # /dev/full reads as zeros too, and cannot be mapped as shared memory of any size.
        words += ["--dev-bind", "/dev/full" if path == "/dev/zero" else path, path]
    for inside, outside in (mounts | {SOCKET: str(socket)}).items():
        words += ["--ro-bind", outside, inside] if outside else []
    # A real /proc tells too much about the host, but runtimes find their libraries by this link.
    words += ["--symlink", exe, "/proc/self/exe"]
    # scikit-learn fails unless it can read this. It looks there for thread pools to shrink.
    words += ["--symlink", os.devnull, "/proc/self/maps"]
    return [*words, "--remount-ro", "/", "--chdir", FOLDER, "--"]
