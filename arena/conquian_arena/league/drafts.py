"""Makes a new folder appear whole or not at all, even if the process is killed."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from conquian_arena.errors import ArenaError
from conquian_arena.store.lock import locked

_DRAFT = ".conquian-draft"


@contextmanager
def drafted(folder: Path, what: str, *, last: str) -> Iterator[Path]:
    """Yield an empty, private folder, which becomes `folder` only if the block succeeds.

    A `folder` that exists may be a mount point or a shell's directory, so it is filled and not
    replaced. The file `last`, by which readers know it, then arrives after all the others.
    """
    _check_unused(folder, what)
    existed = folder.exists()
    workshop = folder / _DRAFT if existed else folder.with_name(f".{folder.name}{_DRAFT}")
    workshop.mkdir(parents=True, exist_ok=True)
    draft = workshop / "draft"

    def refuse() -> None:
        raise ArenaError(f"Another command is making {folder}. Wait for it, or name another.")

    with ExitStack() as lock:
        lock.enter_context(locked(workshop / "draft.lock", refuse))
        try:
            shutil.rmtree(draft, ignore_errors=True)  # of a command that was killed
            draft.mkdir(mode=0o700)
            yield draft
            _check_unused(folder, what)
            if existed:
                folder.chmod(0o700)
                for path in sorted(draft.iterdir(), key=lambda path: path.name == last):
                    path.rename(folder / path.name)
            else:
                draft.rename(folder)
        finally:
            lock.close()  # Windows deletes no open file
            shutil.rmtree(workshop, ignore_errors=True)


def _check_unused(folder: Path, what: str) -> None:
    if not folder.exists():
        return
    if not folder.is_dir() or any(path.name != _DRAFT for path in folder.iterdir()):
        raise ArenaError(f"{folder} is in use. {what} needs a new or empty folder.")
