"""Finds the bot's own folder in a submission, and the files that a single .py file needs."""

import os
import posixpath
import re
import sys
from glob import glob
from importlib.util import find_spec
from pathlib import Path

from conquian_arena.errors import Refusal
from conquian_arena.intake.builtin import PACKAGE
from conquian_arena.intake.contents import MANIFEST, NODE_MODULES, Files, within
from conquian_arena.intake.entry import bot_files, can_be_hidden, needed_files
from conquian_arena.intake.folders import disk_file
from conquian_arena.intake.names import python_name, some
from conquian_arena.intake.sources import Source, read_sources

_DOCUMENT = re.compile(r"(readme|licen[cs]e)(\.txt)?|.*\.(pdf|docx?|odt|rtf|md|pptx?|html)", re.I)
# A path with at most one gap, which is in its file name.
_DATA_PATH = re.compile(r"\w[\w ./()+-]*(\*[\w -]*\.\w+)?")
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
            raise Refusal(
                f"it imports {folder.name}, and is only a part of that package. "
                f"Submit the whole of it: {folder}"
            )


def check_data_paths(entry: str, files: Files, sources: dict[str, Source]) -> None:
    """Refuse a data file's path that finds it on its author's machine, and not in the arena.

    A bot that first asks whether the file exists would otherwise play on without it.
    """
    used = [sources[path] for path in needed_files(entry, sources)]
    if any(source.knows_its_folder for source in used):
        return
    texts = {text.removeprefix("./") for source in used for text in source.texts}
    data = {path.casefold(): path for path in files if path not in sources}
    for text in sorted(texts - files.keys()):
        written = posixpath.normpath(text.replace("\\", "/"))
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(entry), written))
        path = data.get(written.casefold()) or data.get(beside.casefold())
        if not path or not re.search(r"\.\w+$", text):
            continue
        if path in texts or texts.issuperset(path.split("/")):
            continue  # it has the right path too, whole or in parts
        if path.casefold() != written.casefold():
            cause = "the working folder is the top of the submission"
        else:
            cause = "paths have forward slashes and letter case matters"
        from_entry = posixpath.relpath(path, posixpath.dirname(entry) or ".")
        raise Refusal(
            f'it names "{text}", but in the arena {cause}, so that does not find {path}. '
            f'Write Path(__file__).parent / "{from_entry}".'
        )


def check_alone(file: Path, files: Files, sources: dict[str, Source]) -> None:
    """Refuse a single file that uses a module or a data file beside it, which is not taken."""
    imports = {name for source in sources.values() for name in source.imports}
    texts = {text for source in sources.values() for text in source.texts}
    modules, data = _modules_beside(file, imports), _data_beside(file, texts)
    for verb, found in (("imports", modules), ("names", data)):
        if missed := found - {file.name, *files}:
            raise Refusal(
                f"it {verb} {some(missed)} from beside it, but a lone file is taken alone. "
                f"Submit the bot's folder instead: {file.parent}"
            )


def _modules_beside(file: Path, imports: set[str]) -> set[str]:
    found = set()
    for dotted in imports:
        name = dotted.lstrip(".").partition(".")[0]
        if name == file.stem or name in _OUR_PACKAGES:
            continue
        is_only_one = dotted.startswith(".") or not _is_installed(name, file.parent)
        comes_first = can_be_hidden(name) or name not in sys.stdlib_module_names
        for neighbour, code in ((f"{name}.py", f"{name}.py"), (name, f"{name}/__init__.py")):
            is_there = os.path.isdir if neighbour == name else os.path.isfile
            if (is_only_one and is_there(file.parent / neighbour)) or (
                comes_first and _is_helper(file.parent / code)
            ):
                found.add(neighbour)
    return found


def _is_helper(path: Path) -> bool:
    """Whether it is a file of code. One with a bot, such as random.py, is another hand-in."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK) or not os.path.getsize(path):
        return False
    return not bot_files(read_sources({path.name: disk_file(path.resolve())}))


def _data_beside(file: Path, texts: set[str]) -> set[str]:
    """The files in or below the folder of `file` that `texts` name, whole or in two parts."""
    paths = {text.replace("\\", "/").removeprefix("./").strip("/") for text in texts}
    paths |= {file.stem + text for text in texts if re.fullmatch(r"\.\w+", text)}  # with_suffix
    paths = {path for path in paths if _DATA_PATH.fullmatch(path) and ".." not in path}
    folders = ["", *(path for path in paths if os.path.isdir(file.parent / path))]
    places = {posixpath.join(folder, path) for folder in folders for path in paths}
    found = {name for place in places for name in glob(place, root_dir=file.parent)}
    return {name for name in found if os.path.isfile(file.parent / name)}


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
