"""Finds the bot's own folder in a submission, and the files that a single .py file needs."""

import os
import posixpath
import re
import sys
from importlib.util import find_spec
from pathlib import Path

from conquian_arena.errors import ArenaError
from conquian_arena.intake.builtin import PACKAGE
from conquian_arena.intake.contents import MANIFEST, NODE_MODULES, Files, within
from conquian_arena.intake.names import python_name, some
from conquian_arena.intake.sources import Source

_DOCUMENT = re.compile(r"(readme|licen[cs]e)(\.txt)?|.*\.(pdf|docx?|odt|rtf|md|pptx?|html)", re.I)
_OUR_PACKAGES = ("conquian", PACKAGE)
_PICKLE_STARTS = (b"\x80", b"PK", b"\x93NUMPY")  # a pickle, and PyTorch's and NumPy's wrappings
_PICKLED_MODULE = rb"(?:c|\x8c.)%b\.(\w+)"  # after the opcode GLOBAL or SHORT_BINUNICODE


def unwrap(files: Files, left_out: list[str]) -> tuple[str, Files]:
    """The folders that only wrap the bot, as a path, and the files inside them."""
    wrapping = ""
    while folder := _wrapper(files):
        left_out += [wrapping + path for path in files if not path.startswith(f"{folder}/")]
        files = within(files, folder)
        wrapping += f"{folder}/"
    return wrapping, files


def _wrapper(files: Files) -> str | None:
    tops = {path.partition("/")[0] for path in files if not is_document(path)}
    if len(tops) == 1 and tops.isdisjoint(files):
        return tops.pop()
    manifests = [
        path for path in files if _outside_node_modules(path) and path.endswith(f"/{MANIFEST}")
    ]
    if MANIFEST not in files and len(manifests) == 1:
        folder = posixpath.dirname(manifests[0])
        if all(path.startswith(f"{folder}/") for path in files if path.endswith(".py")):
            return folder
    return None


def is_document(path: str) -> bool:
    """A report or a read-me, which may lie beside the bot's folder."""
    return "/" not in path and bool(_DOCUMENT.fullmatch(path))


def _outside_node_modules(path: str) -> bool:
    return NODE_MODULES not in path.split("/")


def python_files(files: Files) -> Files:
    """`files` as a Python bot needs them: no node_modules, and sources that end in .py."""
    own = {path: file for path, file in files.items() if _outside_node_modules(path)}
    # If there are .py files, old.py.txt was renamed on purpose, so it keeps its name.
    has_sources = any(path.endswith(".py") for path in own)
    for path in list(own):
        if python_name(path) not in own and (path.lower().endswith(".py") or not has_sources):
            own[python_name(path)] = own.pop(path)
    return own


def named_wrapping(wrapping: str, files: Files, sources: dict[str, Source]) -> str:
    """The end of the path `wrapping` that must be kept, because the bot refers to it by name."""
    folders = wrapping.strip("/").split("/")
    for start in reversed(range(len(folders))):
        kept = folders[start:]
        if _is_named_package(kept, files, sources) or _is_in_data_path(kept, files, sources):
            return "/".join(kept) + "/"
    return ""


def _is_named_package(folders: list[str], files: Files, sources: dict[str, Source]) -> bool:
    """Whether an import, as in `from folder import x`, or a pickle names them as a package."""
    if not all(map(str.isidentifier, folders)):
        return False
    if folders[0] in {*_OUR_PACKAGES, *sys.stdlib_module_names}:
        return False
    modules = {path.partition("/")[0].removesuffix(".py") for path in sources}
    for source in sources.values():
        for name in source.imports:
            parts = name.split(".")
            inside = parts[len(folders) :]
            if parts[: len(folders)] != folders:
                continue
            if "__init__" in modules and folders[0] not in modules and not _is_library(parts[0]):
                return True
            if modules.intersection(inside[:1]):
                # Beside a mybot.py, `from mybot import util` may mean that file.
                has_namesake = folders[0] in modules and source.path != f"{folders[0]}.py"
                if not has_namesake or (len(inside) > 1 and f"{folders[0]}.py" in sources):
                    return True
    return folders[0] not in modules and _is_in_pickle(".".join(folders), modules, files)


def _is_in_pickle(package: str, modules: set[str], files: Files) -> bool:
    """Whether a pickle has a class from one of the `modules` of `package`. None is unpickled."""
    name = re.compile(_PICKLED_MODULE % re.escape(package.encode()), re.S)
    for file in files.values():
        for number, chunk in enumerate(file.chunks()):
            if number == 0 and not chunk.startswith(_PICKLE_STARTS):
                break
            if not modules.isdisjoint(found.decode() for found in name.findall(chunk)):
                return True
    return False


def _is_in_data_path(folders: list[str], files: Files, sources: dict[str, Source]) -> bool:
    """Whether the code knows a data file only by a path through them, as in "src/weights.npy"."""
    texts = {text.removeprefix("./") for source in sources.values() for text in source.texts}
    data = (path for path in files if path not in sources and path not in texts)
    return any("/".join([*folders, path]) in texts for path in data)


def check_whole(path: Path, entry: Source, files: Files) -> None:
    """Refuse a part of a package that needs the rest of it to load."""
    held = {part.removesuffix(".py") for file in files for part in file.split("/")}
    needed = {name.partition(".")[0] for name in entry.needs} - {*held, *_OUR_PACKAGES}
    for folder in path.parents:
        if folder.name and folder.name in needed and not _is_installed(folder.name, Path.cwd()):
            raise ArenaError(
                f"it imports {folder.name}, and is only a part of that package. "
                f"Submit the whole of it: {folder}"
            )


def check_alone(file: Path, source: Source, notes: list[str]) -> None:
    """Refuse a single file that needs a module beside it to load. Note other files it names."""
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
        if name == file.stem or name in _OUR_PACKAGES:
            continue
        for neighbour in (f"{name}.py", name):
            place = file.parent / neighbour
            is_module = os.path.isdir(place) if neighbour == name else os.path.isfile(place)
            if is_module and (dotted.startswith(".") or not _is_installed(name, file.parent)):
                found.add(neighbour)
    return found


def _is_library(name: str) -> bool:
    """Whether it is installed as a copy. An author's `pip install -e` of their bot is not."""
    try:
        spec = find_spec(name)
    except ValueError:
        return False
    return bool(spec and spec.origin and "-packages" in spec.origin)


def _is_installed(name: str, folder: Path) -> bool:
    """Whether Python finds it anywhere but in `folder`."""
    if name in sys.stdlib_module_names:
        return True
    try:
        spec = find_spec(name)  # for a name with no dots, this imports nothing
    except ValueError:
        return False
    if spec is None or spec.origin is None:
        return False
    return folder not in Path(spec.origin).resolve().parents[:2]
