"""The bubblewrap back end: fresh namespaces, with read-only mounts of what a bot may see."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from conquian_arena.hosting.sandbox.exposure import DEVICES

FOLDER = "/bot"
SOCKET = "/run/arena"


def locate() -> str:
    """The system's bwrap. OSError if there is none."""
    if found := shutil.which("bwrap"):
        return os.path.abspath(found)
    raise OSError("bwrap is not installed")


def wrap(bwrap: str, readable: Iterable[str], folder: Path, socket: Path, exe: str) -> list[str]:
    """The start of a command line that runs the rest of it in the sandbox."""
    # No --die-with-parent: child.py ties the bot to the runner, and bwrap ends with the bot.
    # A bwrap killed while it starts would leave its other half waiting for ever.
    words = [bwrap, "--unshare-all", "--as-pid-1", "--cap-drop", "ALL", "--hostname", "arena"]
    for path in readable:
        if os.path.dirname(path) == "/" and os.path.islink(path):
            words += ["--symlink", os.readlink(path), path]
        else:
            words += ["--ro-bind-try", path, path]
    for path in DEVICES:
        words += ["--dev-bind", path, path]
    words += ["--ro-bind", str(folder), FOLDER, "--ro-bind", str(socket), SOCKET]
    # A real /proc tells too much about the host, but runtimes find their libraries by this link.
    words += ["--symlink", exe, "/proc/self/exe"]
    return [*words, "--remount-ro", "/", "--chdir", FOLDER, "--"]
