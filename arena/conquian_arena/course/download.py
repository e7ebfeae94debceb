"""Splits a class's download into hand-ins, each with who sent it."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import NamedTuple

from conquian_arena.course.download_files import Tree, open_download
from conquian_arena.course.gradescope import Submitted, read_index
from conquian_arena.course.resent_files import restore_names
from conquian_arena.course.site_senders import SiteUpload, read_senders
from conquian_arena.errors import ArenaError, Refusal, argument
from conquian_arena.intake.contents import MANIFEST, Contents
from conquian_arena.intake.course_sites import (
    GRADESCOPE_FOLDER,
    GRADESCOPE_INDEX,
    NAME_READERS,
    is_named_by_a_site,
    site_of,
)
from conquian_arena.intake.names import PACKED, USUAL_STEMS, name_key, python_name, some, stem
from conquian_arena.intake.submission import Bundle
from conquian_arena.records.entrants import Entrant, Sender

LAYOUTS = (*NAME_READERS, "gradescope", "github", "folders")

_BOT_ENDINGS = (".py", ".ipynb", *PACKED)
_DEEPEST = 4  # folders that wrap a download
# What sites put in names and people do not: a date, fields, an id in brackets or among words, or
# more after an address.
_SITES_MARKS = re.compile(r"\d{4}[-_.]\d\d[-_.]\d\d| - |\(\S*\)$|_\d{3,}_|_.+_\d{3,}$|@.+_")


class HandIn(NamedTuple):
    label: str  # what the download calls it
    senders: tuple[Sender, ...]  # several for a team, where the site names its members
    files: Bundle
    late: bool | None = None  # None where the site does not say
    time: datetime | None = None  # likewise
    earlier: tuple["HandIn", ...] = ()  # the sender's earlier attempts, oldest first
    names: tuple[str, ...] = ()  # the site's for its files, which may number the attempt


class Download(NamedTuple):
    layout: str
    hand_ins: list[HandIn]
    strays: list[str]  # files and folders that are nobody's hand-in


@contextmanager
def read_download(path: Path, layout: str | None, known: Sequence[Entrant]) -> Iterator[Download]:
    """The `known` entrants show whether a folder's name starts with an assignment's."""
    with ExitStack() as opened:
        tree = _unwrapped(open_download(path, opened), known)
        prefix = _prefix(tree, known)
        layout = layout or _site(tree) or _plain_layout(tree, prefix, known)
        if layout in NAME_READERS:
            hand_ins, used = _uploads(tree, layout, known)
        elif layout == "gradescope":
            hand_ins, used = _gradescope(tree)
        else:
            hand_ins, used = _folders(tree, prefix if layout == "github" else None)
        if not hand_ins:
            raise ArenaError(
                f"{path} holds no hand-ins in the layout {layout}. It should be a course site's "
                "download, or hold a folder, an archive or a .py file for each entrant."
            )
        yield Download(layout, hand_ins, sorted({*tree.folders, *tree.files} - used))


def _site(tree: Tree) -> str | None:
    return site_of([*tree.folders, *tree.files])


def _plain_layout(tree: Tree, prefix: str | None, known: Sequence[Entrant]) -> str:
    """Return the layout of names that no known site wrote. Refuse those that another site did."""
    names = [name.removeprefix(prefix or "") for name in tree.folders]
    names += map(stem, _loose_bots(tree))
    theirs = {name_key(text) for e in known for text in (e.name, *e.keys, *e.ids.values())}
    # As in ana_bot.py, ana_util.py and bo_bot.py, where one entrant has several files.
    parts = {name: re.split("[-_]", name, maxsplit=1) for name in map(stem, _loose_bots(tree))}
    shared = Counter(place for each in parts.values() for place in enumerate(each))
    pieces = {n for n, each in parts.items() if all(shared[p] > 1 for p in enumerate(each))}
    odd = [
        name
        for name in names
        if name_key(name) not in theirs and (_SITES_MARKS.search(name) or is_named_by_a_site(name))
    ]
    odd += [name for name in pieces if name not in odd and name_key(name) not in theirs]
    is_told_apart = _is_one_bot(tree) or any(map(GRADESCOPE_FOLDER.fullmatch, tree.folders))
    if odd and 2 * len(odd) >= len(names) and not is_told_apart:
        raise ArenaError(
            f"{tree.place} is in a layout that the arena does not know, with names such as "
            f"{some(odd, 2)}. Put each entrant's files in a folder with their name or id. If each "
            f"of these is already all of one entrant's work, use {argument('layout', 'folders')}."
        )
    return "github" if prefix else "folders"


def _prefix(tree: Tree, known: Sequence[Entrant]) -> str | None:
    names = {name_key(entrant.name) for entrant in known if "github_login" not in entrant.ids}
    if 2 * len(names.intersection(map(name_key, tree.folders))) > len(tree.folders):
        return None
    logins = [e.ids[kind] for e in known for kind in ("github_login", "login") if kind in e.ids]
    return _github_prefix(tree.folders, stem(posixpath.basename(tree.place)), logins)


def _unwrapped(top: Tree, known: Sequence[Entrant]) -> Tree:
    """Past any folders that only hold the download. A lone folder may also be a lone hand-in."""
    tree = top
    for _ in range(_DEEPEST):
        if _site(tree) or len(tree.folders) != 1 or _loose_bots(tree) or _prefix(tree, known):
            break
        tree = tree.folder(*tree.folders)
    has_several = len(tree.folders) + len(_loose_bots(tree)) > 1 and not _is_one_bot(tree)
    return tree if _site(tree) or _prefix(tree, known) or has_several else top


def _loose_bots(tree: Tree) -> list[str]:
    names = (name for name in tree.files if "/" not in name)  # one that has it leads outside
    return [name for name in names if python_name(name).lower().endswith(_BOT_ENDINGS)]


def _is_one_bot(tree: Tree) -> bool:
    scripts = [name for name in _loose_bots(tree) if not name.lower().endswith(PACKED)]
    return MANIFEST in tree.files or any(stem(name).casefold() in USUAL_STEMS for name in scripts)


def _uploads(tree: Tree, site: str, known: Sequence[Entrant]) -> tuple[list[HandIn], set[str]]:
    ids = {pair for entrant in known for pair in entrant.ids.items()}
    uploads: dict[str, SiteUpload] = {}
    used = {"index.html"} if site == "brightspace" else set()
    for name in (*tree.folders, *tree.files):
        if found := NAME_READERS[site](name, ids):
            used.add(name)
            upload = uploads.setdefault(found.label, SiteUpload(found, (found.sender,), {}))
            if found.file is not None:
                upload.files[name] = found.file
    hand_ins = []
    for first, senders, files in read_senders(tree, site, list(uploads.values()), known):
        bundle = _bundle(tree, first.label, files, site)
        hand_in = HandIn(first.label, senders, bundle, first.late, first.sent)
        hand_ins.append(hand_in._replace(names=tuple(sorted(files))))
    return _latest_attempts(hand_ins), used


def _latest_attempts(hand_ins: list[HandIn]) -> list[HandIn]:
    """Return each sender's last attempt, with the others in it. Those with no time stay apart."""
    attempts: defaultdict[str, list[HandIn]] = defaultdict(list)
    for _, hand_in in sorted(((h.time, h) for h in hand_ins if h.time), key=itemgetter(0)):
        attempts[hand_in.senders[0].key].append(hand_in)
    latest = [last._replace(earlier=tuple(earlier)) for *earlier, last in attempts.values()]
    return sorted([*latest, *(h for h in hand_ins if not h.time)], key=attrgetter("label"))


def _gradescope(tree: Tree) -> tuple[list[HandIn], set[str]]:
    index = read_index(tree)
    folders = {name for name in tree.folders if GRADESCOPE_FOLDER.fullmatch(name)}
    hand_ins = []
    for name in sorted({*folders, *index}):
        senders, sent = index.get(name, Submitted())
        files = _bundle(tree, name, {name: ""} if name in folders else {}, "gradescope")
        nobody = (Sender(name, name, {}, anonymous=True),)
        hand_ins.append(HandIn(name, senders or nobody, files, time=sent))
    return hand_ins, {*folders, GRADESCOPE_INDEX}


def _folders(tree: Tree, prefix: str | None) -> tuple[list[HandIn], set[str]]:
    if _is_one_bot(tree):
        raise ArenaError(
            f"{tree.place} looks like one bot, not a class's work. Enter it with "
            "`conquian submit`, or name the folder that holds each entrant's."
        )
    if any(map(GRADESCOPE_FOLDER.fullmatch, tree.folders)):
        raise ArenaError(
            f"{tree.place} has Gradescope's folders but no {GRADESCOPE_INDEX}, which says whose "
            "they are. Name the whole export."
        )
    places = dict.fromkeys(tree.folders, "")
    if prefix is None:
        places |= {name: python_name(name) for name in _loose_bots(tree)}
    hand_ins = []
    for name, file in places.items():
        sender = Sender(stem(name), stem(name), {}) if file else Sender(name, name, {})
        if prefix and name.startswith(prefix):
            login = name.removeprefix(prefix)
            sender = Sender(login, login, {"github_login": login})
        hand_ins.append(HandIn(name, (sender,), _bundle(tree, name, {name: file}, None)))
    return hand_ins, set(places)


def _bundle(tree: Tree, label: str, files: dict[str, str], site: str | None) -> Bundle:
    """`files` gives the student's own name for each of the tree's files, and "" for a folder."""
    source = f"{tree.place}/{next(iter(files)) if len(files) == 1 else label}"
    return Bundle(source, _lister(tree, files, site))


def _lister(
    tree: Tree, files: dict[str, str], site: str | None
) -> Callable[[Contents, list[str]], None]:
    def list_files(contents: Contents, notes: list[str]) -> None:
        if not files:
            raise Refusal("it holds no files, only text or a link. Upload the bot's files.")
        tree.list_own(files, contents)
        if site:
            contents.files = restore_names(contents.files, notes, numbered=site == "canvas")

    return list_files


def _github_prefix(folders: Collection[str], parent: str, logins: Sequence[str]) -> str | None:
    """The `assignment-` before each login in a folder of clones, if these folders have one.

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
