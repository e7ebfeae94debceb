"""Splits a class's download into hand-ins, each with who sent it."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from conquian_arena.course.download_files import Tree, open_download
from conquian_arena.course.gradescope import submitters
from conquian_arena.course.resent_files import restore_names
from conquian_arena.errors import ArenaError, Refusal
from conquian_arena.intake.contents import MANIFEST, Contents
from conquian_arena.intake.course_sites import (
    GRADESCOPE_FOLDER,
    GRADESCOPE_INDEX,
    NAME_READERS,
    SiteFile,
    site_of,
)
from conquian_arena.intake.names import PACKED, USUAL_STEMS, name_key, python_name, stem
from conquian_arena.intake.submission import Bundle
from conquian_arena.records.entrants import Entrant, Sender

LAYOUTS = ("moodle", "canvas", "gradescope", "github", "folders")

_BOT_ENDINGS = (".py", ".ipynb", *PACKED)
_DEEPEST = 4  # folders that wrap a download


class HandIn(NamedTuple):
    label: str  # what the download calls it
    senders: tuple[Sender, ...]  # several for a group on Gradescope
    files: Bundle
    late: bool | None = None  # None where the site does not say


class Download(NamedTuple):
    layout: str
    hand_ins: list[HandIn]
    strays: list[str]  # files and folders that are nobody's hand-in


@contextmanager
def read_download(path: Path, layout: str | None, known: Sequence[Entrant]) -> Iterator[Download]:
    """The `known` entrants show whether a folder's name starts with a GitHub assignment's."""
    with ExitStack() as opened:
        tree = _unwrapped(open_download(path, opened), known)
        prefix = _prefix(tree, known)
        layout = layout or _site(tree) or ("github" if prefix else "folders")
        if layout in NAME_READERS:
            hand_ins, used = _uploads(tree, layout)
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
        tree = tree.folder(tree.folders[0])
    has_several = len(tree.folders) + len(_loose_bots(tree)) > 1 and not _is_one_bot(tree)
    return tree if _site(tree) or _prefix(tree, known) or has_several else top


def _loose_bots(tree: Tree) -> list[str]:
    names = (name for name in tree.files if "/" not in name)  # one that has it leads outside
    return [name for name in names if python_name(name).lower().endswith(_BOT_ENDINGS)]


def _is_one_bot(tree: Tree) -> bool:
    scripts = [name for name in _loose_bots(tree) if not name.lower().endswith(PACKED)]
    return MANIFEST in tree.files or any(stem(name).casefold() in USUAL_STEMS for name in scripts)


def _uploads(tree: Tree, site: str) -> tuple[list[HandIn], set[str]]:
    by_label: defaultdict[str, dict[str, SiteFile]] = defaultdict(dict)
    for name in (*tree.folders, *tree.files):
        if upload := NAME_READERS[site](name):
            by_label[upload.label][name] = upload
    firsts = [next(iter(uploads.values())) for uploads in by_label.values()]
    # Under blind marking Moodle calls everyone "Participant", in the site's language.
    names = Counter(upload.sender.name for upload in firsts)
    is_blind = set(names) == {"Participant"} or (len(names) == 1 and len(firsts) > 2)
    hand_ins = []
    for (label, sender, _, late), uploads in zip(firsts, by_label.values(), strict=True):
        if is_blind:
            sender = sender._replace(name=label.replace("_", " "), anonymous=True)
        files = {name: upload.file for name, upload in uploads.items() if upload.file is not None}
        hand_ins.append(HandIn(label, (sender,), _bundle(tree, label, files, site), late))
    return hand_ins, {name for uploads in by_label.values() for name in uploads}


def _gradescope(tree: Tree) -> tuple[list[HandIn], set[str]]:
    index = submitters(tree)
    folders = [name for name in tree.folders if GRADESCOPE_FOLDER.fullmatch(name)]
    hand_ins = [
        HandIn(
            name,
            index.get(name) or (Sender(name, name, {}, anonymous=True),),
            _bundle(tree, name, {name: ""} if name in folders else {}, "gradescope"),
        )
        for name in dict.fromkeys([*folders, *index])
    ]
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
        for name, own_name in files.items():
            if name in tree.folders:
                tree.list_folder(name, contents)
            elif own_name:
                tree.list_file(name, own_name, contents)
        if site:
            contents.files = restore_names(contents.files, notes, numbered=site == "canvas")

    return list_files


def _github_prefix(folders: Collection[str], parent: str, logins: Sequence[str]) -> str | None:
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
