"""Reads who sent each folder of a Gradescope export."""

from typing import Any

from conquian_arena.course.download_files import Tree
from conquian_arena.errors import ArenaError
from conquian_arena.intake.contents import Contents
from conquian_arena.intake.course_sites import GRADESCOPE_INDEX
from conquian_arena.records.entrants import Sender
from conquian_arena.records.units import format_size

_MAX_BYTES = 200_000_000  # it holds the autograder's output for every attempt
_IDS = {":sid": "student_id", ":email": "email"}


def submitters(tree: Tree) -> dict[str, tuple[Sender, ...]]:
    """By the name of the folder."""
    import yaml

    contents = Contents(_MAX_BYTES, max_files=1)
    try:
        if GRADESCOPE_INDEX in tree.files:
            tree.list_file(GRADESCOPE_INDEX, GRADESCOPE_INDEX, contents)
        # The base loaders make only text, so a student's number keeps its zeros.
        loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
        index = yaml.load(contents.files[GRADESCOPE_INDEX].read(), loader)
        return {
            folder: tuple(map(_sender, about[":submitters"] or ()))
            for folder, about in index.items()
        }
    except (ArenaError, yaml.YAMLError, KeyError, TypeError, AttributeError, RecursionError):
        raise ArenaError(
            f"{tree.place}/{GRADESCOPE_INDEX} is missing, damaged or over "
            f"{format_size(_MAX_BYTES)}, so the submissions have no owners. Export them again."
        ) from None


def _sender(person: dict[str, Any]) -> Sender:
    texts = {key: person.get(key, "").strip() for key in (":name", *_IDS)}
    ids = {kind: texts[key] for key, kind in _IDS.items() if texts[key] not in ("", "~", "null")}
    key = ids.get("email") or ids.get("student_id") or texts[":name"]
    return Sender(key, texts[":name"] or key, ids)
