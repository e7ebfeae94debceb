"""Snapshots: folders that are named by the hash of what they hold, and never change."""

import hashlib
import json
import os
import posixpath
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from conquian_arena.errors import ArenaError
from conquian_arena.league.intake.contents import File, Files, folders_of
from conquian_arena.league.intake.folders import disk_file
from conquian_arena.league.intake.names import decode_name
from conquian_arena.records.bots import Program

# Scripts, ELF and Mach-O. Zips from Windows carry no modes, so the content decides.
_RUNNABLE = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def store(files: Files, snapshots: Path, entry: str, command: tuple[str, ...]) -> Program:
    """Make sure that the snapshot of `files` exists and is whole."""
    # Hashing first finds a damaged file before anything is written.
    hashes = {path: _hash(file) for path, file in files.items()}
    program = Program(_digest(hashes, entry, command), entry, command)
    if not _is_whole(snapshots / program.digest, program):
        try:
            _write(files, snapshots, program)
        except OSError as error:
            raise ArenaError(
                f"cannot write its snapshot in {snapshots}: {error.strerror}."
            ) from None
    return program


def digest_of(folder: Path, program: Program) -> str:
    """The digest of what `folder` holds now: `program.digest`, if nothing has changed."""
    return _digest(_hashes(folder), program.entry, program.command)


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
                    path = decode_name(bytes(place.relative_to(root)))
                    hashes[path] = _hash(disk_file(place)) if stat.S_ISREG(mode) else "no file"
    except OSError as error:
        raise ArenaError(
            f"Cannot read the snapshot {root}: {error.strerror}. Submit the bot again."
        ) from None
    return hashes


def _is_whole(folder: Path, program: Program) -> bool:
    try:
        return digest_of(folder, program) == program.digest
    except ArenaError:
        return False


def _write(files: Files, snapshots: Path, program: Program) -> None:
    snapshots.mkdir(parents=True, exist_ok=True)
    target = snapshots / program.digest
    work = Path(tempfile.mkdtemp(dir=snapshots, prefix=".incoming-"))
    try:
        draft = work / "new"
        for folder in ("", *sorted(folders_of(files))):
            (draft / folder).mkdir()
            (draft / folder).chmod(0o755)
        started = posixpath.normpath(program.command[0]) if program.command else None
        for path, file in files.items():
            _copy(file, draft / path, runnable=path == started)
        if not _is_whole(draft, program):
            raise ArenaError("it changed while it was being read. Try again.")
        try:
            draft.rename(target)
        except OSError:
            # Another process has just stored the same, or a damaged snapshot is in the way.
            if not _is_whole(target, program):
                with suppress(FileNotFoundError):
                    target.rename(work / "damaged")
                draft.rename(target)
    finally:
        shutil.rmtree(work, ignore_errors=True)


def _copy(file: File, place: Path, *, runnable: bool) -> None:
    with place.open("xb") as copy:
        for index, chunk in enumerate(file.chunks()):
            runnable = runnable or (index == 0 and chunk.startswith(_RUNNABLE))
            copy.write(chunk)
        os.fchmod(copy.fileno(), 0o755 if runnable else 0o644)
