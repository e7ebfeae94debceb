"""Keeps a submission from choosing, by its own contents, which bot it replaces."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from conquian_arena.errors import Refusal, log
from conquian_arena.intake import Submission, examples, name_key
from conquian_arena.intake.course_sites import GRADESCOPE_FOLDER, site_of
from conquian_arena.intake.names import USUAL_STEMS, stem
from conquian_arena.league.register import Register
from conquian_arena.records.bots import BotVersion


def check_batch(paths: Sequence[str | Path], register: Register) -> None:
    """A download's files, submitted one by one, become bots whose public names are students'."""
    names = [Path(path).name for path in paths]
    if site_of(names, least=2) or sum(bool(GRADESCOPE_FOLDER.fullmatch(n)) for n in names) > 1:
        advice = "These come from a course site's download. Give its folder to `conquian collect`"
        if register.entrants():
            raise Refusal(f"{advice}, which knows whose they are. Nothing was entered.")
        log.info("%s, which keeps names private and knows people from week to week.", advice)


def check_claim(
    path: str, new: Submission, current: BotVersion | None, batch: Iterable[str]
) -> None:
    """Raise Refusal if `new` may not have its name, even with --update.

    `current` has that name now, and `batch` is all that was submitted with it.
    """
    key, own = name_key(new.name), _path_names(new.source)
    if new.example or (current and current.source == new.source):
        return
    if current and current.is_example:
        raise _refusal(f"the name {current.name} is the example's")
    if not new.self_named or key in own:
        return
    claim = f"its bot.toml gives the name {new.name}"
    if key in examples():
        raise _refusal(f"{claim}, which is an example's")
    if current and own.isdisjoint(_path_names(current.source)):
        raise _refusal(f"{claim}, which belongs to {current.source}")
    for other in batch:
        if not current and other != path and key in _path_names(os.path.abspath(other)):
            raise _refusal(f"{claim}, which belongs to {other}")


def _path_names(path: str) -> set[str]:
    """The keys of the names that a path could give. It may no longer exist."""
    folder, name = os.path.split(path)
    if stem(name).casefold() in USUAL_STEMS:
        name = os.path.basename(folder)
    return {name_key(name), name_key(stem(name))}


def _refusal(problem: str) -> Refusal:
    return Refusal(f"{problem}. Submit it by itself, and say which bot it is with --name NAME.")
