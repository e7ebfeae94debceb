"""Writes each entrant's private folder: one page that needs no other file, and their games."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from conquian_arena.course.feedback import Feedback, FeedbackMaker, own_trace
from conquian_arena.course.graded import candidates
from conquian_arena.course.grades import Grade
from conquian_arena.errors import ArenaError
from conquian_arena.intake import name_key
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.export import export_line
from conquian_arena.records.hand_ins import Assignment
from conquian_arena.records.runs import Progress, counter
from conquian_arena.reports.base import Row, Tabular, json_fields, json_names
from conquian_arena.reports.display import Display
from conquian_arena.reports.words import count
from conquian_arena.web.rendering import assets, render

_MARKER, _PAGE, _GAMES = ".conquian-feedback", "index.html", "games.jsonl"
_LONGEST_NAME = 120  # bytes, so that a name and an alias together fit a file's name


@dataclass(frozen=True)
class FeedbackFolder:
    name: str
    email: str | None
    status: str
    folder: str


@dataclass(frozen=True, repr=False)
class WrittenFeedback(Tabular):
    entrants: list[FeedbackFolder]
    out: str

    def rows(self) -> list[Row]:
        """A row for each person, as a mail merge needs."""
        return list(map(json_fields, self.entrants))

    def columns(self) -> list[str]:
        return json_names(FeedbackFolder)

    def display(self) -> Display:
        folders = count(len(self.entrants), "folder")
        return Display(notes=[f"Wrote {folders} in {self.out}. Give each entrant only their own."])


def write_feedback(
    league: LeagueFolder,
    assignment: Assignment | None,
    out: Path,
    watch: Callable[[Progress], None],
) -> WrittenFeedback:
    if not candidates(league, assignment):
        raise ArenaError("This league has no entrants yet. `conquian collect` makes them.")
    _claim(out)
    league.store.deal_sets.reveal(assignment.id if assignment else None)
    with league.store.database.transaction(write=False):
        maker = FeedbackMaker(league, assignment)
        names = _folder_names(maker.grades)
        done, written = counter(len(names), watch), list[FeedbackFolder]()
        for grade, name in zip(maker.grades, names, strict=True):
            _write(maker.of(grade), out / name)
            written.append(FeedbackFolder(grade.name, grade.email, grade.status, str(out / name)))
            done(len(written))
    _remove_others(out, names)
    return WrittenFeedback(written, str(out))


def feedback_page(feedback: Feedback, *, hosted: bool = False) -> str:
    style = assets()["feedback.css"].decode()
    return render("feedback", **vars(feedback), style=style, trace=own_trace, hosted=hosted)


def _claim(out: Path) -> None:
    if out.exists() and not (out / _MARKER).is_file() and (not out.is_dir() or any(out.iterdir())):
        raise ArenaError(
            f"{out} is in use, and `conquian feedback` did not write it, so it was left as it is. "
            "Name a new or empty folder."
        )
    out.mkdir(parents=True, exist_ok=True)
    out.chmod(0o700)
    (out / _MARKER).write_text("`conquian feedback` wrote this folder, and may write it again.\n")


def _folder_names(grades: Sequence[Grade]) -> list[str]:
    """Real names, as any system can store them. Namesakes get their aliases too."""

    def safe(text: str) -> str:
        fitting = text.encode()[:_LONGEST_NAME].decode(errors="ignore")
        return re.sub(r'[<>:"/\\|?*]', "_", fitting).strip(". ") or "_"

    names = [safe(grade.name) for grade in grades]
    for marks in ([safe(grade.alias) for grade in grades], map(str, range(len(grades)))):
        counts = Counter(map(name_key, names))
        pairs = zip(names, marks, strict=True)
        names = [f"{name} ({mark})" if counts[name_key(name)] > 1 else name for name, mark in pairs]
    return names


def _write(feedback: Feedback, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / _PAGE).write_text(feedback_page(feedback), encoding="utf-8")
    (folder / _GAMES).unlink(missing_ok=True)
    if feedback.games:
        (folder / _GAMES).write_text("".join(f"{export_line(game)}\n" for game in feedback.games))


def _remove_others(out: Path, names: Sequence[str]) -> None:
    """What an earlier run wrote for someone since renamed or removed. Other files stay."""
    kept = {os.stat(out / name).st_ino for name in names}
    for folder in out.iterdir():
        is_ours = (folder / _PAGE).is_file() and b"data-conquian" in (folder / _PAGE).read_bytes()
        if is_ours and folder.stat().st_ino not in kept:
            for name in (_PAGE, _GAMES):
                (folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                folder.rmdir()
