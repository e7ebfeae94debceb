"""Listing a folder on disk, without following its links."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from conquian_arena.errors import Refusal
from conquian_arena.intake.contents import (
    CHUNK,
    MANIFEST,
    Contents,
    File,
    check_path,
    is_league,
    link_leads_out,
    relative_path,
)
from conquian_arena.intake.names import disk_name

_MARKERS = ("league.toml", "league.db", "secret", "pyvenv.cfg", "conda-meta")
# Windows has neither flag. There, a swapped file is caught by the check in `disk_file`.
_SAFE_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


def list_folder(root: Path, contents: Contents, snapshots: Path) -> None:
    """Add the files under `root` to `contents`. `root` and `snapshots` must be resolved."""
    if root == snapshots or is_league(markers(root)):
        raise Refusal("it is a league's folder, not a bot. Name the bot's own file or folder.")
    links = {}
    folders = [(root, False)]
    for folder, under_manifest in folders:
        under_manifest = under_manifest or os.path.lexists(folder / MANIFEST)
        for place in sorted(folder.iterdir()):
            path = _relative(place, root)
            mode = place.lstat().st_mode
            names = markers(place) if stat.S_ISDIR(mode) else set()
            if contents.skips(path, names, under_manifest=under_manifest) or place == snapshots:
                continue
            if stat.S_ISLNK(mode):
                target = Path(os.path.realpath(place))
                if not target.is_relative_to(root):
                    raise link_leads_out(path, disk_name(os.readlink(place)))
                links[path] = _relative(target, root)
            elif stat.S_ISDIR(mode):
                check_path(path)
                contents.check_count(len(folders), "folders")
                folders.append((place, under_manifest))
            elif stat.S_ISREG(mode):
                contents.add(path, disk_file(place))
            else:
                contents.left_out.append(f"{path} (not an ordinary file)")
    contents.follow(links)


def disk_file(path: Path) -> File:
    seen = path.lstat()

    def chunks() -> Iterator[bytes]:
        with open_ordinary(path) as file:
            # A file swapped for another since the listing must not be read in its place.
            same = os.path.samestat(seen, os.fstat(file.fileno()))
            left = seen.st_size
            while same and left and (chunk := file.read(min(left, CHUNK))):
                left -= len(chunk)
                yield chunk
            if not same or left or file.read(1):
                raise Refusal(f"{path.name} changed while it was being read. Try again.")

    return File(seen.st_size, chunks)


def open_ordinary(path: Path) -> BinaryIO:
    """Open `path` to read bytes. This fails on a link, and does not block on a named pipe."""
    return open(path, "rb", opener=lambda name, flags: os.open(name, flags | _SAFE_FLAGS))


def _relative(place: Path, root: Path) -> str:
    # A zip from Windows that was unpacked by the wrong tool leaves backslashes in file names.
    return relative_path(disk_name(str(place.relative_to(root))))


def markers(folder: Path) -> set[str]:
    """The names in `folder` that show it to be a league or a virtual environment."""
    return {name for name in _MARKERS if os.path.lexists(folder / name)}
