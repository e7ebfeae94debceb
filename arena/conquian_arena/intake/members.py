"""What zips and tars share: which of their members are kept, and where their links lead."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeVar

from conquian_arena.errors import Refusal
from conquian_arena.intake.contents import (
    MANIFEST,
    Contents,
    check_path,
    is_league,
    link_leads_out,
    parents,
    relative_path,
)

Member = TypeVar("Member")

_MAX_HOPS = 8


def kept(members: Sequence[tuple[str, Member]], contents: Contents) -> Iterator[tuple[str, Member]]:
    """The named files by their checked paths, less those that are left out."""
    entries = []
    names: defaultdict[str, set[str]] = defaultdict(set)
    for name, member in members:
        if path := relative_path(name):
            check_path(path.removesuffix("\r"))  # the Finder keeps a folder's icon in "Icon\r"
            entries.append((path, member))
            for step in (*parents(path), path):
                folder, _, last = step.rpartition("/")
                names[folder].add(last)
            if len(names) > len(members) + contents.max_files:
                contents.check_count(len(names), "folders")
    if is_league(names[""]):
        raise Refusal("it holds a league's folder, not a bot. Zip only the bot's own files.")
    skipped: dict[str, bool] = {}
    for path, member in entries:
        under_manifest = MANIFEST in names[""]
        for step in (*parents(path), path):
            inside = names.get(step, ())
            if step not in skipped:
                skipped[step] = contents.skips(step, inside, under_manifest=under_manifest)
            if skipped[step]:
                break
            under_manifest = under_manifest or MANIFEST in inside
        else:
            yield path, member


def link_target(path: str, text: str) -> str:
    """Where the link at `path`, which reads `text`, leads inside the submission."""
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), text.replace("\\", "/")))
    if target.partition("/")[0] in ("", "..") or text[1:2] == ":":
        raise link_leads_out(path, text)
    return target


def follow_links(links: dict[str, str], contents: Contents) -> None:
    def last_target(path: str) -> str:
        for _ in range(_MAX_HOPS):
            path = links.get(path, path)
        return path

    contents.follow({path: last_target(path) for path in links})
