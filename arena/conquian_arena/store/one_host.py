"""Keeps a league on a network folder to one machine at a time.

SQLite's write-ahead log is shared through memory, and locks may not cross the network. Even a
reader on a second machine could damage the database.
"""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

from conquian_arena.errors import ArenaError

MARKS = "in-use"

_NETWORK_FILE_SYSTEMS = (
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afs", "afpfs", "webdav", "davfs"),
    *("ceph", "glusterfs", "lustre", "gpfs", "beegfs", "sshfs", "rclone"),
)


@contextmanager
def on_this_host_only(folder: Path) -> Iterator[None]:
    """Leave a mark while the league is open, and refuse if another machine has left one."""
    if not (_is_on_the_network(folder.resolve()) and os.access(folder, os.W_OK)):
        yield
        return
    marks, host = folder / MARKS, socket.gethostname()
    own = marks / f"{host} {os.getpid()} {secrets.token_hex(4)}"
    marks.mkdir(exist_ok=True)
    own.touch()  # before looking, so that two machines cannot both see no mark
    try:
        for mark in marks.glob("* * *"):
            other, pid, _ = mark.name.rsplit(" ", 2)
            if other != host:
                raise ArenaError(
                    f"{folder} is on a network folder, and is in use on the machine {other}. Two "
                    "machines would damage it, so use it there, or wait. If nothing there is using "
                    f"it any more, delete {marks}."
                )
            if pid.isdecimal() and not psutil.pid_exists(int(pid)):
                mark.unlink(missing_ok=True)
        yield
    finally:
        with suppress(OSError):
            own.unlink()


@cache
def _is_on_the_network(folder: Path) -> bool:
    mounts = [m for m in psutil.disk_partitions(all=True) if folder.is_relative_to(m.mountpoint)]
    if not mounts:
        return folder.drive.startswith("\\\\")  # a share of Windows
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))
    file_system = mount.fstype.removeprefix("fuse.")
    return file_system in _NETWORK_FILE_SYSTEMS or "remote" in mount.opts.split(",")
