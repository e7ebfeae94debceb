"""One submission, from its path or an example's name to its snapshot."""

import io
import json
import os
import posixpath
import unicodedata
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from conquian_arena.errors import MachineFault, Refusal, UsageError, did_you_mean, for_page
from conquian_arena.intake import layout, notebooks, whole_class
from conquian_arena.intake.archives import list_archive
from conquian_arena.intake.builtin import example_paths, examples
from conquian_arena.intake.contents import MANIFEST, Contents, Files, case_twins
from conquian_arena.intake.entry import check_entry, find_entry, has_own_bot, named_entry
from conquian_arena.intake.folders import disk_file, list_folder, open_ordinary
from conquian_arena.intake.manifest import Manifest, read_manifest
from conquian_arena.intake.names import (
    PACKED,
    check_name,
    default_name,
    disk_name,
    python_name,
    some,
)
from conquian_arena.intake.snapshots import store
from conquian_arena.intake.sources import read_sources
from conquian_arena.intake.variants import EXAMPLE, Variant, example_named, locate, read_variant
from conquian_arena.records.bots import BotVersion, Program
from conquian_arena.records.parameters import as_json, parameters_text

_OTHER_ARCHIVES = (".7z", ".rar", ".gz", ".bz2", ".xz")
_MOST_NESTED = 3  # archives; one can be made to hold itself


@dataclass(frozen=True)
class Submission:
    name: str
    source: str  # the resolved absolute path, or "example:NAME"
    program: Program
    notes: tuple[str, ...] = ()  # sentences for the user, about what was chosen or left out
    self_named: bool = False  # its bot.toml chose the name
    plain_name: str = ""  # where its name shows typed parameters, the name without them

    @property
    def example(self) -> str | None:
        """Its name, if it is one of our examples as it comes."""
        varied = self.program.bot_class or self.program.parameters_json
        is_example = self.source.startswith(EXAMPLE) and not varied
        return self.source.removeprefix(EXAMPLE) if is_example else None

    def as_version(self) -> BotVersion:
        """For games that are played outside any league."""
        return BotVersion(0, self.name, 1, self.program, self.source)


class Bundle(NamedTuple):
    """One entrant's files inside a class's download."""

    source: str  # where they lie
    list_files: Callable[[Contents, list[str]], None]  # adds them, and any notes on their names


def take(
    spec: str | Bundle,
    snapshots: Path,
    *,
    name: str | None = None,
    entry: str | None = None,
    max_bytes: int,
    max_files: int,
) -> Submission:
    """Snapshot the file, folder, archive or example `spec` at `snapshots / program.digest`.

    Raises Refusal or MachineFault, and then has written nothing.
    """
    try:
        with ExitStack() as opened:
            return _take(spec, snapshots, name, entry, Contents(max_bytes, max_files), opened)
    except UsageError as error:  # in the parameters that follow its path
        raise Refusal(str(error)) from None
    except PermissionError as error:  # `store` reports its own, so this is a file of the bot's
        name = disk_name(os.path.basename(error.filename or "it"))
        raise Refusal(f"cannot read {name}: {error.strerror}.") from None
    except OSError as error:
        raise MachineFault(f"This machine could not unpack a bot: {error}.") from None


def _take(
    spec: str | Bundle,
    snapshots: Path,
    name: str | None,
    entry: str | None,
    contents: Contents,
    opened: ExitStack,
) -> Submission:
    notes: list[str] = []
    if isinstance(spec, Bundle):
        variant = Variant("")
        path, source, usual_name = Path(os.devnull), _storable(spec.source), "bot"
        spec.list_files(contents, notes)
    else:
        variant = read_variant(spec)
        path, source, usual_name = _locate(variant.path, notes)
        _list(path, contents, snapshots.resolve(), opened)
    contents = _opened_if_packed(contents, opened)
    wrapping, files = layout.unwrap(contents.files, contents.left_out)
    manifest = read_manifest(files[MANIFEST]) if MANIFEST in files else Manifest()
    self_named = name is None and manifest.name is not None
    is_varied = name is None and bool(variant.bot_class or variant.parameters)
    plain_name = (manifest.name or usual_name) if is_varied else ""
    name = check_name(variant.named(manifest.name or usual_name) if name is None else name)
    bot_class = variant.bot_class or manifest.bot_class
    parameters = _parameters(variant, manifest)
    command: tuple[str, ...] = ()
    if manifest.command and not entry:
        entry, command = "", _command(manifest.command, files, wrapping, contents)
    else:
        around = f"{disk_name(path.name)}/{wrapping}" if path.is_dir() else wrapping
        wanted = disk_name(entry) if entry else manifest.entry
        files, entry = _python_bot(path, files, around, wanted, bot_class, notes)
    if manifest.ignored:
        notes.append(f"Ignored {some(manifest.ignored)} in {MANIFEST}.")
    if contents.left_out:
        notes.append(f"Left out {some(contents.left_out)}.")
    if twins := case_twins(files):
        notes.append(f"These differ only by letter case, and all were kept: {some(twins)}.")
    if manifest.parameters:
        notes.append(f"Its parameters are {parameters_text(json.loads(parameters))}.")
    program = store(files, snapshots, entry, command)
    program = replace(program, bot_class=bot_class, parameters_json=parameters)
    return Submission(name, source, program, tuple(notes), self_named, plain_name)


def _parameters(variant: Variant, manifest: Manifest) -> str:
    """Its parameters as JSON. A Python bot's constructor checks their names."""
    if manifest.command:
        if variant.bot_class or manifest.bot_class:
            raise Refusal("only a Python bot has a class to pick. Write parameters as w=0.3.")
        known = manifest.parameters
        if wrong := [name for name in variant.parameters if known and name not in known]:
            raise Refusal(f"it has no parameter {wrong[0]}. Its {MANIFEST} has {some(known)}.")
    try:
        return as_json({**manifest.parameters, **variant.parameters})
    except ValueError as error:
        raise Refusal(f"its parameters cannot be used: {error}.") from None


def _locate(spec: str, notes: list[str]) -> tuple[Path, str, str]:
    """The resolved path of `spec`, its source and its default name."""
    given = locate(spec)
    if given is None:
        raise _missing(spec)
    if isinstance(given, str):
        return example_paths()[given].resolve(), EXAMPLE + given, given
    path = Path(os.path.realpath(os.path.expanduser(spec)))
    if not path.exists():
        raise Refusal("it is a link to nothing. Name the bot's own file or folder.")
    if example := example_named(spec):
        notes.append(f"Took ./{spec}. For the example of that name, write {EXAMPLE}{example}.")
    if given.is_symlink():
        notes.append(f"It is a link to {_storable(str(path))}.")
    if path.name == given.name == MANIFEST:
        path, given = path.parent, given.parent
    return path, _storable(str(path)), default_name(given)


def _missing(spec: str) -> Refusal:
    folder, name = os.path.split(spec)
    known = [] if folder else examples()
    with suppress(OSError, ValueError):
        known += map(_storable, os.listdir(folder or "."))
    return Refusal(
        f"there is no such file, folder or example.{did_you_mean(name, known)} "
        f"The examples are {', '.join(examples())}."
    )


def _list(path: Path, contents: Contents, snapshots: Path, opened: ExitStack) -> None:
    try:
        if path.is_dir():
            list_folder(path, contents, snapshots)
        elif not path.is_file():
            raise Refusal("it is not an ordinary file or folder. Save the bot as a .py file.")
        elif _is_python(path) or notebooks.is_notebook(path.name):
            contents.add(python_name(disk_name(path.name)), disk_file(path))
        elif path.name.lower().endswith(PACKED):
            list_archive(path.name, opened.enter_context(open_ordinary(path)), contents, opened)
        else:
            kinds = "a .py file, a notebook, a folder, a zip or a .tar.gz"
            raise Refusal(f"it is not {kinds}. {_advice([path.name])}")
    finally:  # a class's download may well be over the limits, which is not what to say of it
        whole_class.refuse_a_download(contents.files)


def _opened_if_packed(contents: Contents, opened: ExitStack) -> Contents:
    """Open an archive that is all of `contents` but for documents, and likewise one inside it."""
    for _ in range(_MOST_NESTED):
        inner = [n for n in contents.files if not layout.is_document(posixpath.basename(n))]
        if len(inner) != 1 or not inner[0].lower().endswith(PACKED):
            break
        stream = opened.enter_context(io.BytesIO(contents.files[inner[0]].read()))
        contents = Contents(contents.max_bytes, contents.max_files)
        list_archive(inner[0], stream, contents, opened)
        whole_class.refuse_a_download(contents.files)
    return contents


def _is_python(path: Path) -> bool:
    return python_name(path.name).endswith(".py") and path.is_file()


def _python_bot(
    path: Path, files: Files, wrapping: str, wanted: str | None, bot_class: str, notes: list[str]
) -> tuple[Files, str]:
    """The files of a Python bot as they are to be stored, and its entry file."""
    is_lone = _is_python(path) or (notebooks.is_notebook(path.name) and path.is_file())
    files = layout.python_files(files)
    sources = read_sources(files)
    if not wanted:
        whole_class.refuse_a_folder_each(files, sources)
    has_notebook = any(map(notebooks.is_notebook, files))
    if has_notebook and (notebooks.is_notebook(wanted) if wanted else not has_own_bot(sources)):
        files = notebooks.as_scripts(files, os.listdir(path.parent) if is_lone else (), notes)
        sources, wanted = read_sources(files), wanted and notebooks.script_name(wanted)
    if not sources:
        held = f"it holds no Python file, only {some(files)}." if files else "it holds no files."
        raise Refusal(f"{held} {_advice(list(files))}")
    if wanted:
        entry = named_entry(unicodedata.normalize("NFC", wanted), sources)
    elif len(defining := [file for file in sources if bot_class in sources[file].classes]) == 1:
        entry = defining[0]
    else:
        entry = find_entry(sources, notes)
    if files[entry].size == 0:
        raise Refusal(f"{entry} is empty. Was it saved before it was handed in?")
    if kept := layout.named_wrapping(wrapping, files, sources):
        files = {kept + name: file for name, file in files.items()}
        sources, entry = read_sources(files), kept + entry
    check_entry(entry, sources, notes)
    layout.check_data_paths(entry, files, sources)
    if is_lone:
        layout.check_alone(path, files, sources)
    layout.check_whole(path, sources[entry], files)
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
        raise Refusal(
            f"{MANIFEST} runs {program[:200]}, which is not in the submission. "
            "Build the bot first, and hand in the result with it."
        )
    return words


def _advice(names: list[str]) -> str:
    endings = {posixpath.splitext(name)[1].lower() for name in names}
    if endings.intersection((*_OTHER_ARCHIVES, *PACKED)):
        return "Unpack the archive, and submit what is in it."
    if sum(posixpath.basename(name) == MANIFEST for name in names) > 1:
        return for_page(
            f"Send only one folder that has a {MANIFEST}.",
            otherwise=f"Submit each folder that has a {MANIFEST} by itself, or use "
            "`conquian collect`.",
        )
    return f"A bot is a .py file, or a folder with one or with a {MANIFEST} that gives a command."


def _storable(text: str) -> str:
    """`text` with bytes that are not UTF-8 escaped, since SQLite and JSON refuse them."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
