"""A snapshot on its way to a worker, and the folder where a worker keeps those that it has."""

import re
import shutil
import stat
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from conquian_arena.errors import ArenaError
from conquian_arena.records.bots import Program

DigestOf = Callable[[Path, Program], str]  # the league's own, which lies in a higher layer

_shelving = Lock()  # two runs may bring one snapshot at once


class Item(NamedTuple):
    """A plain file. A parcel has no way to express a link, a device or any other mode."""

    content: bytes
    runnable: bool


Parcel = dict[str, Item]  # by relative path


@dataclass(frozen=True)
class Shelf:
    """A folder of snapshots, each named by its digest."""

    folder: Path
    digest_of: DigestOf

    def holds(self, program: Program) -> bool:
        return self._is_whole(self._place(program), program)

    def pack(self, program: Program) -> Parcel:
        root = self._place(program)
        if not self.holds(program):
            raise ArenaError(f"Its snapshot {root} is missing or changed. Submit the bot again.")
        return {
            file.relative_to(root).as_posix(): Item(
                file.read_bytes(), bool(file.stat().st_mode & stat.S_IXUSR)
            )
            for file in root.rglob("*")
            if file.is_file()
        }

    def unpack(self, program: Program, parcel: Parcel) -> None:
        """Keep the snapshot whole, or raise ArenaError and keep none of it."""
        place = self._place(program)
        for path in parcel:
            if "\0" in path or {"", ".", ".."} & set(path.split("/")):
                raise ArenaError(f"A snapshot holds the path {path[:200]!r}, which is not allowed.")
        try:
            with _shelving, tempfile.TemporaryDirectory(dir=self.folder) as work:
                draft = Path(work, "draft")
                _write(parcel, draft)
                if not self._is_whole(draft, program):
                    raise ArenaError("A snapshot arrived that does not match its hash.")
                if not self.holds(program):
                    shutil.rmtree(place, ignore_errors=True)
                    draft.rename(place)
        except OSError as error:
            raise ArenaError(
                f"It cannot write a snapshot in {self.folder}: {error.strerror}."
            ) from None

    def _place(self, program: Program) -> Path:
        if not re.fullmatch("[0-9a-f]{64}", program.digest):
            raise ArenaError(f"{program.digest[:200]!r} is not a snapshot's hash.")
        return self.folder / program.digest

    def _is_whole(self, place: Path, program: Program) -> bool:
        try:
            return self.digest_of(place, program) == program.digest
        except ArenaError:
            return False


def _write(parcel: Parcel, root: Path) -> None:
    # Modes are set whatever the umask, since a sandboxed bot may run as another user.
    for folder in sorted({Path(), *(above for path in parcel for above in Path(path).parents)}):
        (root / folder).mkdir()
        (root / folder).chmod(0o755)
    for path, item in parcel.items():
        (root / path).write_bytes(item.content)
        (root / path).chmod(0o755 if item.runnable else 0o644)
