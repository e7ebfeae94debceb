"""The folder that a static site goes in. Nothing that `site` did not write is ever lost."""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from conquian_arena.errors import ArenaError

MARKER = ".conquian-site"
ONE_OFF = "a one-off run"  # the source of every match's and tournament's site
_SOURCE = "Source: "
_DRAFT = ".conquian-draft"
_KIT = ("kit/static", "kit/docs", "kit")
_PAGES = {"bots": r"\d+\.html", "pairings": r"\d+-\d+\.html", "games": r"[0-9a-f]{16}\.html"}
_PAGES["."] = r"(final|projector|history|head-to-head)(-\d+)?\.html"  # a league may lack these
_PAGES["kit"] = r"conquian_arena-.+\.tar\.gz"


@contextmanager
def draft_for(out: Path, source: str, replace_any: bool) -> Iterator[Path]:
    """A folder to build in, whose files go to `out` only if the block succeeds.

    Pages of an earlier site are replaced or removed. Other files, such as a .git, stay. The site
    of another `source` is replaced only with `replace_any`.
    """
    existed, ours = out.exists(), (out / MARKER).is_file()
    if existed and not ours and (not out.is_dir() or any(out.iterdir())):
        raise ArenaError(
            f"{out} is in use, and `conquian site` did not write it, so it was left as it is. "
            "Name a new or empty folder."
        )
    out.mkdir(parents=True, exist_ok=True)
    draft = out / _DRAFT
    with open(out / MARKER, "a+", encoding="utf-8", errors="replace") as marker:
        try:
            _lock(marker.fileno())
        except (BlockingIOError, PermissionError):
            raise ArenaError(f"Another `conquian site` is writing {out}. Wait for it.") from None
        if (out / "index.html").exists() and not replace_any:
            marker.seek(0)
            _check_source(out, marker.read(), source)
        shutil.rmtree(draft, ignore_errors=True)  # of a build that was killed
        try:
            for folder in (*_PAGES, *_KIT, "static"):
                (draft / folder).mkdir(parents=True, exist_ok=True)
            yield draft
        except BaseException:
            shutil.rmtree(draft, ignore_errors=True)
            if not ours:
                (out / MARKER).unlink()
            if not existed:
                out.rmdir()
            raise
        marker.truncate(0)
        print("`conquian site` wrote this folder, and may write it again.", file=marker)
        print(f"{_SOURCE}{source}", file=marker, flush=True)
        _move_in(draft, out)


def _check_source(out: Path, marker: str, source: str) -> None:
    """Refuse to replace another league's site. One that names no source may be any league's."""
    earlier = marker.partition(_SOURCE)[2].strip()
    if earlier != source and (earlier or source == ONE_OFF):
        raise ArenaError(
            f"{out} holds the site of another league or run, so it was left as it is. You may be "
            "in the wrong folder. To replace that site, name the league that you want to publish."
        )


def _move_in(draft: Path, out: Path) -> None:
    stale = [
        page
        for folder, pattern in _PAGES.items()
        for page in (out / folder).glob("*")
        if re.fullmatch(pattern, page.name) and not (draft / folder / page.name).exists()
    ]
    # Pages arrive before those that link to them, in case the folder is being served.
    for folder in ("static", *_KIT, "games", "pairings", "bots", "."):
        (out / folder).mkdir(parents=True, exist_ok=True)
        for file in list(filter(Path.is_file, (draft / folder).iterdir())):
            file.replace(out / folder / file.name)
    for page in stale:
        page.unlink()
    shutil.rmtree(draft)


def _lock(file: int) -> None:
    """Lock an open file until it is closed, without waiting."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
