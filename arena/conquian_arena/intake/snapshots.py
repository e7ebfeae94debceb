"""Snapshots: folders that are named by the hash of what they hold, and never change."""

import errno
import hashlib
import json
import os
import posixpath
import re
import shutil
import stat
import tempfile
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from conquian_arena.errors import ArenaError, MachineFault, Refusal
from conquian_arena.intake.contents import File, Files, folders_of
from conquian_arena.intake.folders import disk_file
from conquian_arena.intake.names import disk_name
from conquian_arena.records.bots import Program

# How scripts, ELF and Mach-O programs start. Zips from Windows do not mark files as executable.
_RUNNABLE = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
# A disk may ignore letter case, or forbid some characters in a name.
_BAD_NAME = (errno.EEXIST, errno.EILSEQ, errno.EINVAL)
INCOMING = ".incoming-"


def store(files: Files, snapshots: Path, entry: str, command: tuple[str, ...]) -> Program:
    """Make sure that the snapshot of `files` exists and is intact."""
    # Hashing first finds a damaged file before anything is written.
    hashes = {path: _hash(file) for path, file in files.items()}
    program = Program(_digest(hashes, entry, command), entry, command)
    if not is_intact(snapshots / program.digest, program):
        try:
            _write(files, snapshots, program)
        except OSError as error:
            raise MachineFault(f"Cannot write in {snapshots}: {error.strerror}.") from None
    return program


def copy(program: Program, source: Path, snapshots: Path) -> None:
    """Bring a program's snapshots from the folder `source`."""
    for snapshot in program.snapshots:
        files = files_in(source / snapshot.digest)
        if store(files, snapshots, snapshot.entry, snapshot.command) != snapshot:
            raise MachineFault(f"The snapshot {source / snapshot.digest} is lost or has changed.")


def files_in(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {disk_name(path.relative_to(folder).as_posix()): disk_file(path) for path in paths}


def digest_of(folder: Path, program: Program) -> str:
    """The digest of what `folder` holds now: `program.digest`, if nothing has changed."""
    return _digest(_hashes(folder), program.entry, program.command)


def unused(snapshots: Path, digests: Container[str]) -> set[Path]:
    """The snapshots that are not among `digests`, and any that were left half written."""
    ours = re.compile(f"[0-9a-f]{{64}}|{re.escape(INCOMING)}.*")
    return {f for f in snapshots.glob("*") if ours.fullmatch(f.name) and f.name not in digests}


def fingerprint(folder: Path) -> str:
    """Equal for snapshots whose files have the same content, whatever they are called."""
    return hashlib.sha256(" ".join(sorted(_hashes(folder).values())).encode()).hexdigest()


def _digest(hashes: dict[str, str], entry: str, command: tuple[str, ...]) -> str:
    # Leagues keep these digests, so this form can never change.
    listing = json.dumps([entry, command, sorted(hashes.items())], separators=(",", ":"))
    return hashlib.sha256(listing.encode()).hexdigest()


def _hash(file: File) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.hexdigest()


def _hashes(root: Path) -> dict[str, str]:
    """Nothing is left out here: a planted .pyc or link would change what the bot does."""
    hashes = {}
    folders = [root]
    try:
        for folder in folders:
            for place in folder.iterdir():
                mode = place.lstat().st_mode
                if stat.S_ISDIR(mode):
                    folders.append(place)
                else:
                    path = disk_name(place.relative_to(root).as_posix())
                    hashes[path] = _hash(disk_file(place)) if stat.S_ISREG(mode) else "no file"
    except OSError as error:
        raise MachineFault(
            f"Cannot read the snapshot {root}: {error.strerror}. Submit the bot again."
        ) from None
    return hashes


def is_intact(folder: Path, program: Program) -> bool:
    try:
        return digest_of(folder, program) == program.digest
    except ArenaError:
        return False


def _write(files: Files, snapshots: Path, program: Program) -> None:
    snapshots.mkdir(parents=True, exist_ok=True)
    target = snapshots / program.digest
    work = Path(tempfile.mkdtemp(dir=snapshots, prefix=INCOMING))
    try:
        draft = work / "new"
        _write_files(files, draft, program)
        if digest_of(draft, program) != program.digest:
            raise Refusal("it changed while it was being read. Try again.")
        try:
            draft.rename(target)
        except OSError:
            # The folder exists: another process has just stored it, or it is damaged.
            if not is_intact(target, program):
                with suppress(FileNotFoundError):
                    target.rename(work / "damaged")
                draft.rename(target)
    finally:
        shutil.rmtree(work, ignore_errors=True)


def _write_files(files: Files, draft: Path, program: Program) -> None:
    started = posixpath.normpath(program.command[0]) if program.command else None
    try:
        for path in ("", *sorted(folders_of(files))):
            _on_disk(draft, path).mkdir()
            _on_disk(draft, path).chmod(0o755)
        for path, file in files.items():
            _copy(file, _on_disk(draft, path), runnable=path == started)
    except OSError as error:
        if error.errno in _BAD_NAME:
            raise _cannot_be_stored(path) from None
        raise


def _cannot_be_stored(path: str) -> Refusal:
    return Refusal(f"the path {path} cannot be stored on this system. Rename it.")


def _on_disk(root: Path, path: str) -> Path:
    """Where `path` is stored. Its name is UTF-8 in any locale, so that digests always agree."""
    place = root / os.fsdecode(path.encode())
    if not place.is_relative_to(root):  # on Windows, C:bot.py names a drive
        raise _cannot_be_stored(path)
    return place


def _copy(file: File, place: Path, *, runnable: bool) -> None:
    with place.open("xb") as copy:
        for index, chunk in enumerate(file.chunks()):
            runnable = runnable or (index == 0 and chunk.startswith(_RUNNABLE))
            copy.write(chunk)
    place.chmod(0o755 if runnable else 0o644)
