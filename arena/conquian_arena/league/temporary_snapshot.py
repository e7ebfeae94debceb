"""A bot that is tried by itself, outside any league."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from conquian_arena.errors import Refusal, log
from conquian_arena.intake import Submission, take
from conquian_arena.league.settings import Settings


@contextmanager
def temporary_snapshot(spec: str, entry: str | None = None) -> Iterator[tuple[Submission, Path]]:
    """The bot as a league with the default settings would take it in, and its folder."""
    with TemporaryDirectory(prefix="conquian-") as temporary:
        snapshots = Path(temporary).resolve()
        limits = {"max_bytes": Settings.max_bytes, "max_files": Settings.max_files}
        try:
            submission = take(spec, snapshots, name=None, entry=entry, **limits)
        except Refusal as refusal:
            raise Refusal(f"{spec}: {refusal}") from None
        for note in submission.notes:
            log.info("%s: %s", submission.name, note)
        yield submission, snapshots / submission.program.digest
