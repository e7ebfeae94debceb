"""Lists the files of a zip or a tar. No path in the archive is used to write a file."""

import errno
import gzip
import io
import posixpath
import stat
import struct
import tarfile
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, BinaryIO, TypeVar, cast

from conquian_arena.errors import Refusal, raise_limit
from conquian_arena.intake.contents import (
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
from conquian_arena.intake.names import decode_name, disk_name
from conquian_arena.records.units import format_size

Members = list[tuple[str, zipfile.ZipInfo]]
_Member = TypeVar("_Member")

_ENCRYPTED, _UTF8 = 0x1, 0x800
_UNICODE_PATH = 0x7075
_MAX_INDEX = 16 << 20  # bytes: room for 100,000 entries, in case a .venv was zipped too
_MAX_LINK = 4096
_MAX_HOPS = 8  # from link to link
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OverflowError,
    ValueError,
)
_GZIP = b"\x1f\x8b"
_MAX_MEMBERS = 100_000
# A tar has no index, so what is left out, such as a .venv, must be unpacked to be passed over.
_ROOM_FOR_LEFT_OUT = 100_000_000  # bytes
_TAR_ERRORS = (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError)


def list_archive(name: str, stream: BinaryIO, contents: Contents, opened: ExitStack) -> None:
    """Add its files to `contents`. They can be read while `stream` and `opened` are open."""
    if name.lower().endswith(".zip"):
        archive = open_zip(stream)
        list_members(archive, zip_members(archive), contents)
    else:
        _list_tar(stream, contents, opened)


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
        raise _damaged_zip("its index claims more data than it holds")
    return archive


def zip_members(archive: zipfile.ZipFile) -> Members:
    """The entries that are not folders, under their unchecked names."""
    named = ((_name(info), info) for info in archive.infolist())
    return [
        (name, info)
        for name, info in named
        if not name.endswith(("/", "\\")) and not stat.S_ISDIR(info.external_attr >> 16)
    ]


def list_members(archive: zipfile.ZipFile, members: Members, contents: Contents) -> None:
    links = {}
    seen = set()
    for path, info in _kept(members, contents):
        if (path, info.file_size, info.CRC) in seen:
            continue
        seen.add((path, info.file_size, info.CRC))
        _check_readable(path, info)
        file = File(info.file_size, partial(_zip_chunks, archive, info, path))
        kind = stat.S_IFMT(info.external_attr >> 16)
        if kind == stat.S_IFLNK:
            if file.size > _MAX_LINK:
                raise _damaged_zip(f"the link {path} is too long")
            links[path] = _link_target(path, decode_name(file.read()))
            contents.check_count(len(links), "links")
        else:
            contents.add(path, file)
    _follow_links(links, contents)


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


def _zip_chunks(archive: zipfile.ZipFile, info: zipfile.ZipInfo, path: str) -> Iterator[bytes]:
    """zipfile stops at the size that the index gives, and then checks the checksum."""
    size = 0
    with _refusing_damage(f"{path} cannot be unpacked"), archive.open(info) as file:
        while chunk := file.read(CHUNK):
            size += len(chunk)
            yield chunk
    if size != info.file_size:
        raise _damaged_zip(f"{path} is not the size that its index gives")


@contextmanager
def _refusing_damage(reason: str) -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS:
        raise _damaged_zip(reason) from None
    except OSError as error:
        if error.errno in (errno.EINVAL, errno.EOVERFLOW):  # the index points outside the file
            raise _damaged_zip(reason) from None
        raise


def _damaged_zip(reason: str) -> Refusal:
    return Refusal(f"the zip is damaged: {reason}. Zip the bot again and hand that in.")


def _list_tar(stream: BinaryIO, contents: Contents, opened: ExitStack) -> None:
    try:
        unpacked = _plain_tar(stream, contents.max_bytes, opened)
        archive = opened.enter_context(tarfile.TarFile(fileobj=unpacked, encoding="utf-8"))
        members = []
        for number, member in enumerate(archive):
            if number >= _MAX_MEMBERS:
                raise Refusal("the archive lists far too many files. Pack only the bot's own.")
            if not member.isdir():
                members.append((disk_name(member.name), member))
    except _TAR_ERRORS:
        raise _damaged_tar() from None
    links = {}
    for path, member in _kept(members, contents):
        if member.issym():
            links[path] = _link_target(path, disk_name(member.linkname))
        elif member.islnk():
            links[path] = relative_path(disk_name(member.linkname))
        elif member.isreg():
            contents.add(path, File(member.size, partial(_tar_chunks, archive, member)))
        else:
            contents.left_out.append(f"{path} (not an ordinary file)")
    _follow_links(links, contents)


def _plain_tar(stream: BinaryIO, max_bytes: int, opened: ExitStack) -> IO[bytes]:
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
                    f"what the bot needs, or {raise_limit('max_bytes')}."
                )
    copy.seek(0)
    return copy


def _tar_chunks(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Iterator[bytes]:
    try:
        file = archive.extractfile(member)
        assert file is not None
        while chunk := file.read(CHUNK):
            yield chunk
    except _TAR_ERRORS:
        raise _damaged_tar() from None


def _damaged_tar() -> Refusal:
    return Refusal(
        "the archive is damaged: it is cut short, or is no tar at all. "
        "Pack the bot again and hand that in."
    )


def _kept(
    members: Sequence[tuple[str, _Member]], contents: Contents
) -> Iterator[tuple[str, _Member]]:
    """The named files by their checked paths, less those that are left out."""
    entries = []
    names: defaultdict[str, set[str]] = defaultdict(set)
    for name, member in members:
        if path := relative_path(name):
            check_path(path.removesuffix("\r"))  # the Finder keeps a folder's icon in "Icon\r"
            entries.append((path, member))
            for step in (*parents(path), path):
                folder, _, last = step.rpartition("/")
                names[folder].add(last)
            if len(names) > len(members) + contents.max_files:
                contents.check_count(len(names), "folders")
    if is_league(names[""]):
        raise Refusal("it holds a league's folder, not a bot. Zip only the bot's own files.")
    skipped: dict[str, bool] = {}
    for path, member in entries:
        under_manifest = MANIFEST in names[""]
        for step in (*parents(path), path):
            inside = names.get(step, ())
            if step not in skipped:
                skipped[step] = contents.skips(step, inside, under_manifest=under_manifest)
            if skipped[step]:
                break
            under_manifest = under_manifest or MANIFEST in inside
        else:
            yield path, member


def _link_target(path: str, text: str) -> str:
    """Where the link at `path`, which reads `text`, leads inside the submission."""
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), text.replace("\\", "/")))
    if target.partition("/")[0] in ("", "..") or text[1:2] == ":":
        raise link_leads_out(path, text)
    return target


def _follow_links(links: dict[str, str], contents: Contents) -> None:
    def last_target(path: str) -> str:
        for _ in range(_MAX_HOPS):
            path = links.get(path, path)
        return path

    contents.follow({path: last_target(path) for path in links})
