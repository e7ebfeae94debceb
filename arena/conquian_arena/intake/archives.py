"""Listing a zip from its index. No path in the archive is used to write a file."""

import errno
import io
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO, cast

from conquian_arena.errors import Refusal
from conquian_arena.intake.contents import CHUNK, Contents, File
from conquian_arena.intake.members import follow_links, kept, link_target
from conquian_arena.intake.names import decode_name

Members = list[tuple[str, zipfile.ZipInfo]]

_ENCRYPTED, _UTF8 = 0x1, 0x800
_UNICODE_PATH = 0x7075
_MAX_INDEX = 16 << 20  # bytes: room for 100,000 entries, in case a .venv was zipped too
_MAX_LINK = 4096
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OverflowError,
    ValueError,
)


class _IndexLimit(io.BufferedReader):
    """zipfile loads the whole index in one read, so this is where a huge one is refused."""

    def __init__(self, raw: io.RawIOBase, most: int) -> None:
        super().__init__(raw)
        self._most = most

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > self._most:
            raise Refusal("the zip lists far too many files. Zip only the bot's own files.")
        return super().read(size)


def open_zip(stream: BinaryIO, max_index: int = _MAX_INDEX) -> zipfile.ZipFile:
    length = stream.seek(0, io.SEEK_END)
    with _refusing_damage("it is cut short, or is no zip at all"):
        archive = zipfile.ZipFile(_IndexLimit(cast(io.RawIOBase, stream), max_index))
    if sum(info.compress_size for info in archive.infolist()) > length:
        raise _damaged("its index claims more data than it holds")
    return archive


def zip_members(archive: zipfile.ZipFile) -> Members:
    """The entries that are not folders, under their unchecked names."""
    named = ((_name(info), info) for info in archive.infolist())
    return [
        (name, info)
        for name, info in named
        if not name.endswith(("/", "\\")) and not stat.S_ISDIR(info.external_attr >> 16)
    ]


def list_zip(stream: BinaryIO, contents: Contents) -> None:
    """Add the files of a zip to `contents`. They can be read while `stream` is open."""
    archive = open_zip(stream)
    list_members(archive, zip_members(archive), contents)


def list_members(archive: zipfile.ZipFile, members: Members, contents: Contents) -> None:
    links = {}
    seen = set()
    for path, info in kept(members, contents):
        if (path, info.file_size, info.CRC) in seen:
            continue
        seen.add((path, info.file_size, info.CRC))
        _check_readable(path, info)
        file = File(info.file_size, partial(_chunks, archive, info, path))
        kind = stat.S_IFMT(info.external_attr >> 16)
        if kind == stat.S_IFLNK:
            if file.size > _MAX_LINK:
                raise _damaged(f"the link {path} is too long")
            links[path] = link_target(path, decode_name(file.read()))
            contents.check_count(len(links), "links")
        else:
            contents.add(path, file)
    follow_links(links, contents)


def _name(info: zipfile.ZipInfo) -> str:
    """An entry's name. Many tools write UTF-8 with no flag, or put it in an extra field."""
    raw = info.orig_filename.encode("utf-8" if info.flag_bits & _UTF8 else "cp437")
    offset = 0
    while offset + 4 <= len(info.extra):
        kind, size = struct.unpack_from("<HH", info.extra, offset)
        field = info.extra[offset + 4 : offset + 4 + size]
        if (
            kind == _UNICODE_PATH
            and field[5:]
            and field[:5] == struct.pack("<BL", 1, zlib.crc32(raw))
        ):
            return decode_name(field[5:])
        offset += 4 + size
    return decode_name(raw)


def _check_readable(path: str, info: zipfile.ZipInfo) -> None:
    if info.flag_bits & _ENCRYPTED:
        raise Refusal(f"the zip is encrypted ({path}). Zip it again without a password.")
    # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal(
            f"{path} is packed by a method other than the usual one, Deflate. "
            "Zip it again with the default settings, or unpack it and submit the folder."
        )


def _chunks(archive: zipfile.ZipFile, info: zipfile.ZipInfo, path: str) -> Iterator[bytes]:
    """zipfile stops at the size that the index gives, and then checks the checksum."""
    size = 0
    with _refusing_damage(f"{path} cannot be unpacked"), archive.open(info) as file:
        while chunk := file.read(CHUNK):
            size += len(chunk)
            yield chunk
    if size != info.file_size:
        raise _damaged(f"{path} is not the size that its index gives")


@contextmanager
def _refusing_damage(reason: str) -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS:
        raise _damaged(reason) from None
    except OSError as error:
        if error.errno in (errno.EINVAL, errno.EOVERFLOW):  # the index points outside the file
            raise _damaged(reason) from None
        raise


def _damaged(reason: str) -> Refusal:
    return Refusal(f"the zip is damaged: {reason}. Zip the bot again and hand that in.")
