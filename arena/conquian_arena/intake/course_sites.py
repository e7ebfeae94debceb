"""How each course site names the files in its download, and whose they are.

Only the part of a name that the site wrote is read. What follows it is the student's own.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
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


class Upload(NamedTuple):
    """What the name of a file or folder at the top of a download says."""

    label: str  # the same for all of one hand-in
    sender: Sender
    file: str | None  # the student's name for it; "" for a folder; None for text or a link
    late: bool | None = None  # None where the site does not say


def moodle_upload(name: str) -> Upload | None:
    if not (found := _MOODLE.fullmatch(name)):
        return None
    ids = {"moodle_id": found["number"]} if found["number"] else {}
    file = found["file"] if found["plugin"] == "file" else None
    return Upload(found["label"], Sender(found["label"], found["name"], ids), file)


def canvas_upload(name: str) -> Upload | None:
    if not (found := _CANVAS.fullmatch(name)):
        return None
    if code := found["code"]:
        sender = Sender(code, code, {}, anonymous=True)
        return Upload(code, sender, found["file"], bool(found["anonymous"]))
    label = f"{found['name']}_{found['user']}"
    sender = Sender(label, found["name"] or label, {"canvas_id": found["user"]})
    return Upload(label, sender, found["file"], bool(found["late"]))


UPLOAD_READERS = {"moodle": moodle_upload, "canvas": canvas_upload}


def site_of(names: Collection[str], *, least: int = 1) -> str | None:
    """The site whose download has these names at its top, from at least `least` senders."""
    if GRADESCOPE_INDEX in names and any(map(GRADESCOPE_FOLDER.fullmatch, names)):
        return "gradescope"
    for site, read in UPLOAD_READERS.items():
        labels = [upload.label for upload in map(read, names) if upload]
        if len(set(labels)) >= least and 2 * len(labels) >= len(names):
            return site
    return None


def github_prefix(folders: Collection[str], parent: str, logins: Iterable[str] = ()) -> str | None:
    """The `assignment-` that GitHub Classroom puts before each login, if these folders have one.

    Assignments and logins may both hold hyphens. So known `logins` decide, then the name of the
    `parent` folder, and then the longest prefix that leaves more than a number.
    """
    known = {login.casefold() for login in logins}
    counts = Counter(name[: dash.end()] for name in folders for dash in re.finditer("-(?=.)", name))
    ranked = []
    for prefix, count in counts.items():
        if 2 * count > len(folders):
            rests = [name[len(prefix) :].casefold() for name in folders if name.startswith(prefix)]
            evidence = len(known.intersection(rests)), parent == f"{prefix}submissions"
            if any(evidence) or (count > 1 and not all(r.isdigit() or len(r) < 2 for r in rests)):
                ranked.append((count, evidence, len(prefix), prefix))
    return max(ranked)[-1] if ranked else None
