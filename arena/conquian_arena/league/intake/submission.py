"""One submission, from the word on the command line to its snapshot."""

import io
import os
import posixpath
import unicodedata
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from conquian_arena.errors import ArenaError, did_you_mean
from conquian_arena.league.intake import layout
from conquian_arena.league.intake.archives import list_zip
from conquian_arena.league.intake.builtin import example_paths, examples
from conquian_arena.league.intake.contents import MANIFEST, Contents, Files, case_twins
from conquian_arena.league.intake.entry import check_entry, find_entry, named_entry
from conquian_arena.league.intake.folders import disk_file, list_folder, open_ordinary
from conquian_arena.league.intake.manifest import Manifest, read_manifest
from conquian_arena.league.intake.names import (
    check_name,
    decode_name,
    default_name,
    python_name,
    some,
)
from conquian_arena.league.intake.snapshots import store
from conquian_arena.league.intake.sources import read_sources
from conquian_arena.records.bots import Program

_EXAMPLE = "example:"
_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tgz", ".gz", ".bz2", ".xz")


@dataclass(frozen=True)
class Submission:
    name: str
    source: str  # the resolved absolute path, or "example:NAME"
    program: Program
    notes: tuple[str, ...] = ()  # sentences for the user, about what was chosen or left out


def take(
    spec: str,
    snapshots: Path,
    *,
    name: str | None = None,
    entry: str | None = None,
    max_bytes: int,
    max_files: int,
) -> Submission:
    """Snapshot the .py file, folder, zip or example `spec` at `snapshots / program.digest`.

    A refusal is an ArenaError whose text starts with "SPEC: ", and it leaves nothing behind.
    """
    label = _storable(spec) or '""'
    try:
        with ExitStack() as opened:
            return _take(spec, snapshots, name, entry, Contents(max_bytes, max_files), opened)
    except ArenaError as error:
        raise ArenaError(f"{label}: {error}") from None
    except OSError as error:
        what = _storable(str(error.filename or "it"))
        raise ArenaError(f"{label}: cannot read {what}: {error.strerror}.") from None


def _take(
    spec: str,
    snapshots: Path,
    name: str | None,
    entry: str | None,
    contents: Contents,
    opened: ExitStack,
) -> Submission:
    notes: list[str] = []
    path, source, usual_name = _locate(spec, notes)
    contents = _list(path, contents, snapshots.resolve(), opened)
    wrapping, files = layout.unwrap(contents.files, contents.left_out)
    manifest = read_manifest(files[MANIFEST]) if MANIFEST in files else Manifest()
    name = check_name((manifest.name or usual_name) if name is None else name)
    command: tuple[str, ...] = ()
    if manifest.command and not entry:
        entry, command = "", _command(manifest.command, files, wrapping, contents)
    else:
        folder = posixpath.basename(wrapping.rstrip("/")) or (path.name if path.is_dir() else "")
        files, entry = _python_bot(path, files, folder, entry or manifest.entry, notes)
    if contents.left_out:
        notes.append(f"Left out {some(contents.left_out)}.")
    if twins := case_twins(files):
        notes.append(f"These differ only by letter case, and all were kept: {some(twins)}.")
    return Submission(name, source, store(files, snapshots, entry, command), tuple(notes))


def _locate(spec: str, notes: list[str]) -> tuple[Path, str, str]:
    """The resolved path of `spec`, its source and its default name.

    A path comes before an example, or `submit *` would swap a student's `greedy` for ours.
    """
    example = spec.casefold().removeprefix(_EXAMPLE)
    known = example_paths()
    given = Path(os.path.abspath(os.path.expanduser(spec))) if "\0" not in spec else None
    if not spec or given is None or not os.path.lexists(given):
        if example not in known:
            raise _missing(spec)
        return known[example].resolve(), _EXAMPLE + example, example
    path = Path(os.path.realpath(os.path.expanduser(spec)))
    if not path.exists():
        raise ArenaError("it is a link to nothing. Name the bot's own file or folder.")
    if example in known:
        notes.append(f"Took ./{spec}. For the example of that name, write {_EXAMPLE}{example}.")
    if given.is_symlink():
        notes.append(f"It is a link to {_storable(str(path))}.")
    if path.name == given.name == MANIFEST:
        path, given = path.parent, given.parent
    return path, _storable(str(path)), default_name(given)


def _missing(spec: str) -> ArenaError:
    folder, name = os.path.split(spec)
    known = [] if folder else examples()
    with suppress(OSError, ValueError):
        known += map(_storable, os.listdir(folder or "."))
    return ArenaError(
        f"there is no such file, folder or example.{did_you_mean(name, known)} "
        f"The examples are {', '.join(examples())}."
    )


def _list(path: Path, contents: Contents, snapshots: Path, opened: ExitStack) -> Contents:
    empty = replace(contents, files={}, commands={}, left_out=[])
    if path.is_dir():
        list_folder(path, contents, snapshots)
    elif not path.is_file():
        raise ArenaError("it is not an ordinary file or folder. Save the bot as a .py file.")
    elif _is_python(path):
        contents.add(python_name(decode_name(os.fsencode(path.name))), disk_file(path))
    elif path.suffix.lower() == ".zip":
        list_zip(opened.enter_context(open_ordinary(path)), contents)
    else:
        raise ArenaError(f"it is not a .py file, a folder or a zip. {_advice([path.name])}")
    # Course sites hand each upload back inside a folder or a zip of their own.
    inner = [name for name in contents.files if not layout.is_paperwork(posixpath.basename(name))]
    if len(inner) == 1 and inner[0].lower().endswith(".zip"):
        list_zip(opened.enter_context(io.BytesIO(contents.files[inner[0]].read())), empty)
        return empty
    return contents


def _is_python(path: Path) -> bool:
    return python_name(path.name).endswith(".py") and path.is_file()


def _python_bot(
    path: Path, files: Files, folder: str, wanted: str | None, notes: list[str]
) -> tuple[Files, str]:
    """The files of a Python bot as they are to be stored, and its entry file."""
    files = layout.python_files(files)
    sources = read_sources(files)
    if not sources:
        held = f"it holds no Python file, only {some(files)}." if files else "it holds no files."
        raise ArenaError(f"{held} {_advice(list(files))}")
    if wanted:
        entry = named_entry(unicodedata.normalize("NFC", _storable(wanted)), sources)
    else:
        entry = find_entry(sources, notes)
    if files[entry].size == 0:
        raise ArenaError(f"{entry} is empty. Was it saved before it was handed in?")
    if layout.imports_itself(folder, sources):
        files = {f"{folder}/{name}": file for name, file in files.items()}
        sources, entry = read_sources(files), f"{folder}/{entry}"
    check_entry(entry, sources, notes)
    if _is_python(path):
        layout.check_alone(path, sources[entry], notes)
    return files, entry


def _command(
    words: tuple[str, ...], files: Files, wrapping: str, contents: Contents
) -> tuple[str, ...]:
    """`words`, with npm's .bin links replaced by the files that they lead to."""
    targets = (contents.commands.get(wrapping + posixpath.normpath(word)) for word in words)
    words = tuple(
        f"./{target.removeprefix(wrapping)}" if target else word
        for word, target in zip(words, targets, strict=True)
    )
    program = words[0]
    if "/" in program and not program.startswith("/") and posixpath.normpath(program) not in files:
        raise ArenaError(
            f"{MANIFEST} runs {program}, which is not in the submission. "
            "Build the bot first, and hand in the result with it."
        )
    return words


def _advice(names: list[str]) -> str:
    endings = {posixpath.splitext(name)[1].lower() for name in names}
    if ".ipynb" in endings:
        return "Export the notebook as a Python script, and hand that in."
    if endings.intersection((*_OTHER_ARCHIVES, ".zip")):
        return "Unpack the archive, and submit what is in it."
    if sum(posixpath.basename(name) == MANIFEST for name in names) > 1:
        return f"Submit each folder that has a {MANIFEST} by itself."
    return f"A bot is a .py file, or a folder with one or with a {MANIFEST} that gives a command."


def _storable(text: str) -> str:
    """`text` with any bytes that are not UTF-8 spelt out, since SQLite and JSON refuse them."""
    return os.fsencode(text).decode(errors="backslashreplace")
