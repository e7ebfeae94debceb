"""Where the bot's own folder is within what was handed in, and what a lone file leaves behind."""

import os
import posixpath
import re
import sys
from importlib.util import find_spec
from pathlib import Path

from conquian_arena.errors import ArenaError
from conquian_arena.league.intake.builtin import PACKAGE
from conquian_arena.league.intake.contents import MANIFEST, NODE_MODULES, Files, within
from conquian_arena.league.intake.names import python_name, some
from conquian_arena.league.intake.sources import Source

_PAPERWORK = re.compile(r"(readme|licen[cs]e)(\.txt)?|.*\.(pdf|docx?|odt|rtf|md|pptx?|html)", re.I)
_OURS = ("conquian", PACKAGE)


def unwrap(files: Files, left_out: list[str]) -> tuple[str, Files]:
    """The folders that only wrap the bot, as a path, and the files inside them."""
    wrapping = ""
    while folder := _wrapper(files):
        left_out += [wrapping + path for path in files if not path.startswith(f"{folder}/")]
        files = within(files, folder)
        wrapping += f"{folder}/"
    return wrapping, files


def _wrapper(files: Files) -> str | None:
    tops = {path.partition("/")[0] for path in files if not is_paperwork(path)}
    if len(tops) == 1 and tops.isdisjoint(files):
        return tops.pop()
    manifests = [path for path in files if _is_own(path) and path.endswith(f"/{MANIFEST}")]
    if MANIFEST not in files and len(manifests) == 1:
        folder = posixpath.dirname(manifests[0])
        if all(path.startswith(f"{folder}/") for path in files if path.endswith(".py")):
            return folder
    return None


def is_paperwork(path: str) -> bool:
    """A report or a read-me, which may lie beside the bot's folder."""
    return "/" not in path and bool(_PAPERWORK.fullmatch(path))


def _is_own(path: str) -> bool:
    return NODE_MODULES not in path.split("/")


def python_files(files: Files) -> Files:
    """`files` as a Python bot needs them: no node_modules, and sources that end in .py."""
    own = {path: file for path, file in files.items() if _is_own(path)}
    # Beside real sources, old.py.txt is a file that its author has put out of use.
    has_sources = any(path.endswith(".py") for path in own)
    for path in list(own):
        if python_name(path) not in own and (path.lower().endswith(".py") or not has_sources):
            own[python_name(path)] = own.pop(path)
    return own


def imports_itself(folder: str, sources: dict[str, Source]) -> bool:
    """Whether the files import each other through their folder's name, so that it must stay."""
    modules = {path.partition("/")[0].removesuffix(".py") for path in sources}
    if not folder.isidentifier() or folder in {*modules, *_OURS, *sys.stdlib_module_names}:
        return False
    imported = (name.split(".") for source in sources.values() for name in source.imports)
    return any(parts[0] == folder and modules.intersection(parts[1:2]) for parts in imported)


def check_alone(file: Path, source: Source, notes: list[str]) -> None:
    """Refuse a lone file that cannot load without its neighbours, and note those it may miss."""
    advice = f"Submit the bot's folder instead: {file.parent}"
    if needed := _neighbours(file, source.needs):
        raise ArenaError(
            f"it imports {some(needed)} from beside it, but a lone file is taken alone. {advice}"
        )
    data = {
        text
        for text in source.texts
        if re.fullmatch(r"\w[\w /-]*\.\w+", text) and os.path.isfile(file.parent / text)
    }
    if missed := (_neighbours(file, source.imports) | data) - {file.name}:
        notes.append(f"It mentions {some(missed)}, which was not taken. If it needs that: {advice}")


def _neighbours(file: Path, imports: set[str]) -> set[str]:
    found = set()
    for dotted in imports:
        name = dotted.lstrip(".").partition(".")[0]
        if name == file.stem or name in _OURS:
            continue
        for neighbour in (f"{name}.py", name):
            place = file.parent / neighbour
            is_module = os.path.isdir(place) if neighbour == name else os.path.isfile(place)
            if is_module and (dotted.startswith(".") or not _is_installed(name, file.parent)):
                found.add(neighbour)
    return found


def _is_installed(name: str, folder: Path) -> bool:
    if name in sys.stdlib_module_names:
        return True
    try:
        spec = find_spec(name)  # for a name with no dots, this imports nothing
    except ValueError:
        return False
    if spec is None or spec.origin is None:
        return False
    return folder not in Path(spec.origin).resolve().parents[:2]
