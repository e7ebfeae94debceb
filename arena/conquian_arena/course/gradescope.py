"""Reads who sent each folder of a Gradescope export, and when."""

import re
from datetime import UTC, datetime
from typing import Any, NamedTuple

from conquian_arena.course.download_files import Tree
from conquian_arena.errors import ArenaError
from conquian_arena.intake.course_sites import GRADESCOPE_INDEX
from conquian_arena.records.entrants import Sender
from conquian_arena.records.units import format_size

_MAX_BYTES = 200_000_000  # it holds the autograder's output for every attempt
_IDS = {":sid": "student_id", ":email": "email"}


class Submitted(NamedTuple):
    senders: tuple[Sender, ...] = ()
    sent: datetime | None = None


def read_index(tree: Tree) -> dict[str, Submitted]:
    """Return what the index says of each folder, by the folder's name."""
    import yaml

    try:
        # The base loaders make only text, so a student's number keeps its zeros.
        loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
        index = yaml.load(tree.read(GRADESCOPE_INDEX, _MAX_BYTES), loader)
        return {
            folder: Submitted(tuple(map(_sender, about[":submitters"] or ())), _time(about))
            for folder, about in index.items()
        }
    except (
        ArenaError,
        yaml.YAMLError,
        KeyError,
        TypeError,
        ValueError,
        AttributeError,
        RecursionError,
    ):
        raise ArenaError(
            f"{tree.place}/{GRADESCOPE_INDEX} is missing, damaged or over "
            f"{format_size(_MAX_BYTES)}, so the submissions have no owners. Export them again."
        ) from None


def _time(about: dict[str, Any]) -> datetime | None:
    written = about.get(":created_at")
    if isinstance(written, dict):  # Rails may write a time as an object
        written = written["utc"]
    if not written:
        return None
    time = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", written))
    return time if time.tzinfo else time.replace(tzinfo=UTC)  # as YAML has it


def _sender(person: dict[str, Any]) -> Sender:
    texts = {key: person.get(key, "").strip() for key in (":name", *_IDS)}
    ids = {kind: texts[key] for key, kind in _IDS.items() if texts[key] not in ("", "~", "null")}
    key = ids.get("email") or ids.get("student_id") or texts[":name"]
    return Sender(key, texts[":name"] or key, ids)
