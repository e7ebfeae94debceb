"""Who sent each upload of a download, where no one file's name can say."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from conquian_arena.course.download_files import Tree
from conquian_arena.course.matching import is_called
from conquian_arena.errors import Refusal, log
from conquian_arena.intake.contents import Contents
from conquian_arena.intake.course_sites import SiteFile
from conquian_arena.intake.names import decode_name, name_key, some
from conquian_arena.records.entrants import Entrant, Sender

_RECEIPT = re.compile(r"[^:]+: (?P<name>.+) \((?P<login>[^()]+)\)\s*")  # its first line
_MAX_RECEIPT = 10_000_000  # bytes; it holds whatever the student typed
_MOST_COMPARED = 1_000_000_000, 100_000  # bytes and files; they are listed and not read


class SiteUpload(NamedTuple):
    """The files at the top of a download that share a label."""

    first: SiteFile
    senders: tuple[Sender, ...]
    files: dict[str, str]  # the student's own name for each, and "" for a folder


def read_senders(
    tree: Tree, site: str, uploads: list[SiteUpload], known: Sequence[Entrant]
) -> list[SiteUpload]:
    """Return the uploads with their true senders. A team's copies become one."""
    if site == "blackboard":
        start = _past_the_assignment([upload.first.sender.key for upload in uploads])
        return [each._replace(senders=(_on_receipt(tree, each.first, start),)) for each in uploads]
    if site == "moodle":
        return _unnamed_if_blind(_older_teams(tree, uploads, known) or uploads)
    if site == "canvas":
        _note_groups(uploads, known)
    return uploads


def _past_the_assignment(labels: list[str]) -> int:
    """Return the length of the longest start, up to an underscore, that these all share."""
    ends = [mark.end() for label in labels[:1] for mark in re.finditer("_", label)]
    return max((end for end in ends if len({label[:end] for label in labels}) == 1), default=0)


def _on_receipt(tree: Tree, file: SiteFile, start: int) -> Sender:
    """Blackboard writes a receipt for each attempt, which starts `Name: Ana Ruiz (aruiz)`."""
    with suppress(Refusal):
        line = tree.read(f"{file.label}.txt", _MAX_RECEIPT).partition(b"\n")[0]
        found = _RECEIPT.fullmatch(decode_name(line[:1000]))
        if found and file.sender.key.endswith(f"_{found['login']}"):
            return Sender(found["login"], found["name"], {"login": found["login"]})
    login = file.sender.key[start:]  # or a group's name
    return Sender(login, login, {})


def _older_teams(
    tree: Tree, uploads: list[SiteUpload], known: Sequence[Entrant]
) -> list[SiteUpload]:
    """Return an upload for each team, or none if these are not teams.

    Before 2022, Moodle gave each member a copy called `Team 1-Full Name`. Names have hyphens too,
    so a team's ends before a known name, or else where members with the same files part.
    """
    names = {name_key(name) for e in known for name in (e.name, *e.other_names)}
    if any("-" not in u.senders[0].name or name_key(u.senders[0].name) in names for u in uploads):
        return []
    listings = [_listing(tree, upload) for upload in uploads]
    starts = [
        [upload.senders[0].name[: dash.end()] for dash in re.finditer("-", upload.senders[0].name)]
        for upload in uploads
    ]
    shared = Counter((s, files) for each, files in zip(starts, listings, strict=True) for s in each)
    teams: defaultdict[tuple[str, object], list[SiteUpload]] = defaultdict(list)
    is_certain = False
    for upload, choices, files in zip(uploads, starts, listings, strict=True):
        [sender] = upload.senders
        fitting = [start for start in choices if name_key(sender.name[len(start) :]) in names]
        fitting += [start for start in reversed(choices) if shared[start, files] > 1]
        is_certain = is_certain or bool(fitting)
        start = (fitting or choices)[0]
        member = sender._replace(name=sender.name[len(start) :])
        teams[start, files].append(upload._replace(senders=(member,)))
    if not is_certain:
        return []
    return [
        copies[0]._replace(senders=tuple(copy.senders[0] for copy in copies))
        for copies in teams.values()
    ]


def _listing(tree: Tree, upload: SiteUpload) -> frozenset[tuple[str, int]]:
    """Return the name and the size of each of its files."""
    contents = Contents(*_MOST_COMPARED)
    with suppress(Refusal):  # it is refused again when it is taken in
        tree.list_own(upload.files, contents)
    return frozenset((path, file.size) for path, file in contents.files.items())


def _unnamed_if_blind(uploads: list[SiteUpload]) -> list[SiteUpload]:
    """Under blind marking Moodle calls everyone "Participant", in the site's language."""
    names = [sender.name for upload in uploads for sender in upload.senders]
    if len(set(names)) > 1 or (len(names) <= 2 and "Participant" not in names):
        return uploads

    def unnamed(sender: Sender) -> Sender:
        return sender._replace(name=sender.key.replace("_", " "), anonymous=True)

    return [upload._replace(senders=tuple(map(unnamed, upload.senders))) for upload in uploads]


def _note_groups(uploads: list[SiteUpload], known: Sequence[Entrant]) -> None:
    """Canvas gives a group's name and one member's id, so only the league can know the others."""
    alone = {e.ids["canvas_id"]: e for e in known if "canvas_id" in e.ids and e.team is None}
    groups = [
        sender.name
        for [sender] in (upload.senders for upload in uploads)
        if (member := alone.get(sender.ids.get("canvas_id", ""))) and not is_called(member, sender)
    ]
    if groups:
        log.info(
            "Not named after their senders, so perhaps from groups: %s. Canvas names one member of "
            "each, and the others count as missing. Import Canvas's list of the groups as a class "
            "list, and collect this download again.",
            some(groups),
        )
