"""Listing a zip from its index. Nothing is unpacked by the archive's own paths."""

import io
import posixpath
import stat
import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO, cast

from conquian_arena.errors import ArenaError
from conquian_arena.league.intake.contents import (
    CHUNK,
    MANIFEST,
    Contents,
    File,
    check_path,
    is_league,
    link_leads_out,
    parents,
    relative_path,
)
from conquian_arena.league.intake.names import decode_name

_ENCRYPTED, _UTF8 = 0x1, 0x800
_UNICODE_PATH = 0x7075
_MAX_INDEX = 16 << 20  # bytes: room for 100,000 entries, as a stray .venv may need
_MAX_LINK = 4096
_MAX_HOPS = 8
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    ValueError,
)


class _Bounded(io.BufferedReader):
    """zipfile loads the whole index in one read, so this is where a huge one is refused."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MAX_INDEX:
            raise ArenaError("the zip lists far too many files. Zip only the bot's own files.")
        return super().read(size)


def list_zip(stream: BinaryIO, contents: Contents) -> None:
    """Add the files of a zip to `contents`. They can be read while `stream` is open."""
    length = stream.seek(0, io.SEEK_END)
    try:
        archive = zipfile.ZipFile(_Bounded(cast(io.RawIOBase, stream)))
    except _DAMAGE:
        raise _damaged("it is cut short, or is no zip at all") from None
    if sum(info.compress_size for info in archive.infolist()) > length:
        raise _damaged("its index claims more data than it holds")
    links = {}
    seen = set()
    for path, info in _kept(archive, contents):
        if (path, info.file_size, info.CRC) in seen:
            continue
        seen.add((path, info.file_size, info.CRC))
        _check_readable(path, info)
        file = File(info.file_size, partial(_chunks, archive, info, path))
        kind = stat.S_IFMT(info.external_attr >> 16)
        if kind == stat.S_IFLNK:
            links[path] = _target(path, file)
            contents.check_count(len(links), "links")
        else:
            contents.add(path, file)
    contents.follow({path: _last_target(path, links) for path in links})


def _kept(archive: zipfile.ZipFile, contents: Contents) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """The entries that are files, less those that are left out."""
    entries = []
    names: defaultdict[str, set[str]] = defaultdict(set)
    for info in archive.infolist():
        name = _name(info)
        path = relative_path(name)
        if path and not name.endswith(("/", "\\")) and not stat.S_ISDIR(info.external_attr >> 16):
            check_path(path.removesuffix("\r"))  # the Finder keeps a folder's icon in "Icon\r"
            entries.append((path, info))
            for step in (*parents(path), path):
                folder, _, last = step.rpartition("/")
                names[folder].add(last)
            if len(names) > len(archive.infolist()) + contents.max_files:
                contents.check_count(len(names), "folders")
    if is_league(names[""]):
        raise ArenaError("it holds a league's folder, not a bot. Zip only the bot's own files.")
    skipped: dict[str, bool] = {}
    for path, info in entries:
        under_manifest = MANIFEST in names[""]
        for step in (*parents(path), path):
            inside = names.get(step, ())
            if step not in skipped:
                skipped[step] = contents.skips(step, inside, under_manifest=under_manifest)
            if skipped[step]:
                break
            under_manifest = under_manifest or MANIFEST in inside
        else:
            yield path, info


def _name(info: zipfile.ZipInfo) -> str:
    """Many tools write UTF-8 without saying so, or put the true name in an extra field."""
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
        raise ArenaError(f"the zip is encrypted ({path}). Zip it again without a password.")
    # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ArenaError(
            f"{path} is packed by a method other than the usual one, Deflate. "
            "Zip it again with the default settings, or unpack it and submit the folder."
        )


def _chunks(archive: zipfile.ZipFile, info: zipfile.ZipInfo, path: str) -> Iterator[bytes]:
    """zipfile stops at the size that the index gives, and then checks the checksum."""
    size = 0
    try:
        with archive.open(info) as file:
            while chunk := file.read(CHUNK):
                size += len(chunk)
                yield chunk
    except _DAMAGE:
        raise _damaged(f"{path} cannot be unpacked") from None
    if size != info.file_size:
        raise _damaged(f"{path} is not the size that its index gives")


def _target(path: str, link: File) -> str:
    if link.size > _MAX_LINK:
        raise _damaged(f"the link {path} is too long")
    text = decode_name(link.read())
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), text.replace("\\", "/")))
    if target.partition("/")[0] in ("", "..") or text[1:2] == ":":
        raise link_leads_out(path, text)
    return target


def _last_target(path: str, links: dict[str, str]) -> str:
    for _ in range(_MAX_HOPS):
        path = links.get(path, path)
    return path


def _damaged(reason: str) -> ArenaError:
    return ArenaError(f"the zip is damaged: {reason}. Zip the bot again and hand that in.")
