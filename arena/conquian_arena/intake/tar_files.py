"""Listing a .tar or .tar.gz. No path in the archive is used to write a file."""

import gzip
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, BinaryIO

from conquian_arena.errors import Refusal
from conquian_arena.intake.contents import CHUNK, Contents, File, relative_path
from conquian_arena.intake.members import follow_links, kept, link_target
from conquian_arena.intake.names import disk_name
from conquian_arena.records.units import format_size

_GZIP = b"\x1f\x8b"
_MAX_MEMBERS = 100_000
# A tar has no index, so what is left out, such as a .venv, must be unpacked to be passed over.
_ROOM_FOR_LEFT_OUT = 100_000_000  # bytes
_TAR_ERRORS = (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError)


def list_tar(stream: BinaryIO, contents: Contents, opened: ExitStack) -> None:
    """Add the files of a tar to `contents`. They can be read until `opened` is closed."""
    try:
        unpacked = _unpacked(stream, contents.max_bytes, opened)
        archive = opened.enter_context(tarfile.TarFile(fileobj=unpacked, encoding="utf-8"))
        members = []
        for number, member in enumerate(archive):
            if number >= _MAX_MEMBERS:
                raise Refusal("the archive lists far too many files. Pack only the bot's own.")
            if not member.isdir():
                members.append((disk_name(member.name), member))
    except _TAR_ERRORS:
        raise _damaged() from None
    links = {}
    for path, member in kept(members, contents):
        if member.issym():
            links[path] = link_target(path, disk_name(member.linkname))
        elif member.islnk():
            links[path] = relative_path(disk_name(member.linkname))
        elif member.isreg():
            contents.add(path, File(member.size, partial(_chunks, archive, member)))
        else:
            contents.left_out.append(f"{path} (not an ordinary file)")
    follow_links(links, contents)


def _unpacked(stream: BinaryIO, max_bytes: int, opened: ExitStack) -> IO[bytes]:
    """The plain tar. Safari unpacks a .tar.gz and may keep its name, so the content decides."""
    is_packed = stream.read(len(_GZIP)) == _GZIP
    stream.seek(0)
    if not is_packed:
        return stream
    copy = opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with gzip.open(stream) as packed:
        while chunk := packed.read(CHUNK):
            copy.write(chunk)
            if copy.tell() > max_bytes + _ROOM_FOR_LEFT_OUT:
                raise Refusal(
                    f"it is far over the limit of {format_size(max_bytes)} unpacked. Pack only "
                    "what the bot needs, or raise max_bytes in league.toml."
                )
    copy.seek(0)
    return copy


def _chunks(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Iterator[bytes]:
    try:
        file = archive.extractfile(member)
        assert file is not None
        while chunk := file.read(CHUNK):
            yield chunk
    except _TAR_ERRORS:
        raise _damaged() from None


def _damaged() -> Refusal:
    return Refusal(
        "the archive is damaged: it is cut short, or is no tar at all. "
        "Pack the bot again and hand that in."
    )
