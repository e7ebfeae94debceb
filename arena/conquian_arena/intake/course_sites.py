"""How each course site names the files in its download, and whose they are.

Only the part of a name that the site wrote is read. What follows it is the student's own.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from conquian_arena.records.entrants import Sender

GRADESCOPE_INDEX = "submission_metadata.yml"
GRADESCOPE_FOLDER = re.compile(r"submission_\d+")

_MOODLE = re.compile(
    r"(?P<label>(?P<name>.+?)(?:_(?P<number>\d+))?)_assignsubmission_(?P<plugin>[a-z]+)_?(?P<file>.*)",
    re.S,
)
_CANVAS = re.compile(
    r"(?:(?P<anonymous>LATE_|)(?P<code>anon_[A-Za-z0-9]+)|(?P<name>\S*?)_(?P<late>LATE_|late_)?(?P<user>\d+))"
    r"_(?:\d+_(?P<file>.+)|(?:text|link)\.html)",
    re.S,
)


class SiteFile(NamedTuple):
    """What the name of a file or folder at the top of a download says."""

    label: str  # the same for all of one hand-in
    sender: Sender
    file: str | None  # the student's name for it; "" for a folder; None for text or a link
    late: bool | None = None  # None where the site does not say


def _moodle_file(name: str) -> SiteFile | None:
    if not (found := _MOODLE.fullmatch(name)):
        return None
    ids = {"moodle_id": found["number"]} if found["number"] else {}
    file = found["file"] if found["plugin"] == "file" else None
    return SiteFile(found["label"], Sender(found["label"], found["name"], ids), file)


def _canvas_file(name: str) -> SiteFile | None:
    if not (found := _CANVAS.fullmatch(name)):
        return None
    if code := found["code"]:
        sender = Sender(code, code, {}, anonymous=True)
        return SiteFile(code, sender, found["file"], bool(found["anonymous"]))
    label = f"{found['name']}_{found['user']}"
    sender = Sender(label, found["name"] or label, {"canvas_id": found["user"]})
    return SiteFile(label, sender, found["file"], bool(found["late"]))


NAME_READERS = {"moodle": _moodle_file, "canvas": _canvas_file}


def site_of(names: Collection[str], *, least: int = 1) -> str | None:
    """The site whose download has these names at its top, from at least `least` senders."""
    if GRADESCOPE_INDEX in names and any(map(GRADESCOPE_FOLDER.fullmatch, names)):
        return "gradescope"
    for site, read in NAME_READERS.items():
        labels = [upload.label for upload in map(read, names) if upload]
        if len(set(labels)) >= least and 2 * len(labels) >= len(names):
            return site
    return None
