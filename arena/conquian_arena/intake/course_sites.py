"""How each course site names the files in its download, and whose they are.

Only the part of a name that the site wrote is read. What follows it is the student's own.
"""

import re
from collections.abc import Collection, Container
from datetime import datetime
from typing import NamedTuple

from conquian_arena.records.entrants import Sender

GRADESCOPE_INDEX = "submission_metadata.yml"
GRADESCOPE_FOLDER = re.compile(r"submission_\d+")

_MOODLE = re.compile(
    r"(?P<label>(?P<name>.+?)(?:_(?P<number>\d+))?)_assignsubmission_(?P<plugin>[a-z]+)_?(?P<file>.*)",
    re.S,
)
_CANVAS = re.compile(
    r"(?:(?P<anonymous>LATE_|)(?P<code>anon_[A-Za-z0-9]+)|(?P<name>[^\sA-Z@]*?)_(?P<late>LATE_|late_)?(?P<user>\d+))"
    r"_(?:\d+_(?P<file>.+)|(?:text|link)\.html)",
    re.S,
)
_CANVAS_GROUP = re.compile(
    r"(?P<name>\w*?_\d+)_(?P<late>)(?P<user>\d+)_(?:\d+_(?P<file>.+)|(?:text|link)\.html)", re.S
)
# The word before the time is "attempt", in the site's language.
_BLACKBOARD = re.compile(
    r"(?P<label>(?P<who>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5}))(?:\.txt|_(?P<file>.+))",
    re.S,
)
_BRIGHTSPACE = re.compile(
    r"(?P<label>(?P<user>\d+)-\d+ - (?P<name>.+?) - "
    r"(?P<date>(?:\w+\.? \d\d?|\d\d?\.? \w+\.?),? \d{4}) "
    r"(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)(?:\s?(?P<half>[AP]M))?)(?: - (?P<file>.+))?",
    re.S | re.I,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

KnownIds = Container[tuple[str, str]]  # the entrants' ids, each after its kind


class SiteFile(NamedTuple):
    """What the name of a file or folder at the top of a download says."""

    label: str  # the same for all of one hand-in
    sender: Sender
    file: str | None  # the student's name for it; "" for a folder; None for text or a link
    late: bool | None = None  # None where the site does not say
    sent: datetime | None = None


def _moodle_file(name: str, known: KnownIds) -> SiteFile | None:
    if not (found := _MOODLE.fullmatch(name)):
        return None
    ids = {"moodle_id": found["number"]} if found["number"] else {}
    file = found["file"] if found["plugin"] == "file" else None
    return SiteFile(found["label"], Sender(found["label"], found["name"], ids), file)


def _canvas_file(name: str, known: KnownIds) -> SiteFile | None:
    if not (found := _CANVAS.fullmatch(name)):
        return None
    if code := found["code"]:
        sender = Sender(code, code, {}, anonymous=True)
        return SiteFile(code, sender, found["file"], bool(found["anonymous"]))
    if (group := _CANVAS_GROUP.fullmatch(name)) and _is_group(found["user"], group["user"], known):
        found = group
    label = f"{found['name']}_{found['user']}"
    sender = Sender(label, found["name"] or label, {"canvas_id": found["user"]})
    return SiteFile(label, sender, found["file"], bool(found["late"]))


def _is_group(first: str, second: str, known: KnownIds) -> bool:
    """Whether the `first` number ends a group's name, as in `group_1_311202_9100002_bot.py`.

    If not, it is the sender's id, and the student's own file name starts with a number.
    """
    if ("canvas_id", second) in known or ("canvas_id", first) in known:
        return ("canvas_id", second) in known and len(first) <= len(second)
    return len(first) <= 2 and len(second) >= 4


def _blackboard_file(name: str, known: KnownIds) -> SiteFile | None:
    """The sender stands for `Assignment_login`. Both may hold underscores, so a receipt decides."""
    if not (found := _BLACKBOARD.fullmatch(name)):
        return None
    sender = Sender(found["who"], found["who"], {})
    sent = _local_time(*map(int, found["time"].split("-")))
    return SiteFile(found["label"], sender, found["file"], sent=sent)


def _brightspace_file(name: str, known: KnownIds) -> SiteFile | None:
    if not (found := _BRIGHTSPACE.fullmatch(name)):
        return None
    person, ids = found["name"], {"brightspace_id": found["user"]}
    login, _, rest = person.partition(" ")
    if rest and ("login", login) in known:  # some universities put it before the name
        person, ids["login"] = rest, login
    sender = Sender(f"{person}_{found['user']}", person, ids)
    return SiteFile(found["label"], sender, found["file"] or "", sent=_brightspace_time(found))


def _brightspace_time(found: re.Match[str]) -> datetime | None:
    """None if the month is not in English. strptime would read `110 PM` as 11:00."""
    month = re.sub(r"[\W\d]", "", found["date"]).lower()[:3]
    if month not in _MONTHS:
        return None
    day, year = map(int, re.findall(r"\d+", found["date"])[-2:])
    hour = int(found["hour"])
    if half := found["half"]:
        hour = hour % 12 + (12 if half.upper() == "PM" else 0)
    return _local_time(year, _MONTHS.index(month) + 1, day, hour, int(found["minute"]), 0)


def _local_time(*parts: int) -> datetime | None:
    """These sites name no zone, so it is taken to be this machine's."""
    year, month, day, hour, minute, second = parts
    try:
        return datetime(year, month, day, hour, minute, second).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


# Canvas's pattern is the loosest, so it comes last and loses a tie.
NAME_READERS = {
    "moodle": _moodle_file,
    "blackboard": _blackboard_file,
    "brightspace": _brightspace_file,
    "canvas": _canvas_file,
}


def is_named_by_a_site(name: str) -> bool:
    return any(read(name, ()) for read in NAME_READERS.values())


def site_of(names: Collection[str], *, least: int = 1) -> str | None:
    """The site whose download has these names at its top, from at least `least` senders."""
    if GRADESCOPE_INDEX in names and any(map(GRADESCOPE_FOLDER.fullmatch, names)):
        return "gradescope"
    counts = {}
    for site, read in NAME_READERS.items():
        senders = [upload.sender for name in names if (upload := read(name, ()))]
        keys = {sender.key for sender in senders}
        # Names with one number among them, such as a year, only look like Canvas's.
        owners = {sender.ids.get("canvas_id", sender.key) for sender in senders}
        if least <= len(keys) < 2 * len(owners) and 2 * len(senders) >= len(names):
            counts[site] = len(senders)
    return max(counts, key=counts.__getitem__, default=None)
