"""A class's download as a tree of names, whether it is a zip or a folder. Nothing is unpacked."""

import os
import re
import zipfile
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from conquian_arena.errors import ArenaError, Refusal
from conquian_arena.intake.archives import Members, list_members, open_zip, zip_members
from conquian_arena.intake.contents import Contents, is_league, is_litter, relative_path
from conquian_arena.intake.folders import disk_file, list_folder, markers, open_ordinary
from conquian_arena.intake.names import disk_name

_MAX_INDEX = 128 << 20  # bytes: room for many students to have zipped a .venv


class Tree(ABC):
    """One folder of a download."""

    def __init__(self, place: str, folders: list[str], files: list[str]) -> None:
        self.place = place  # a path, which may lead into a zip
        # They are in order, and quick to search.
        self.folders = dict.fromkeys(sorted(n for n in folders if not is_litter(n))).keys()
        self.files = dict.fromkeys(sorted(n for n in files if not is_litter(n))).keys()

    @abstractmethod
    def folder(self, name: str) -> "Tree": ...

    @abstractmethod
    def list_folder(self, name: str, contents: Contents) -> None:
        """Add all that is under one of its folders."""

    @abstractmethod
    def list_file(self, name: str, new_name: str, contents: Contents) -> None: ...

    def list_own(self, files: Mapping[str, str], contents: Contents) -> None:
        """Add these files under their senders' own names, and all that is in these folders."""
        for name, own_name in files.items():
            if name in self.folders:
                self.list_folder(name, contents)
            elif own_name:
                self.list_file(name, own_name, contents)

    def read(self, name: str, max_bytes: int) -> bytes:
        """Return one of its files. Raises Refusal if that is missing, damaged or too long."""
        if name not in self.files:
            raise Refusal(f"{name} is missing.")
        contents = Contents(max_bytes, max_files=1)
        self.list_file(name, "file", contents)
        return b"".join(file.read() for file in contents.files.values())


def open_download(path: Path, opened: ExitStack) -> Tree:
    """Its files can be read until `opened` is closed."""
    real = Path(os.path.realpath(path.expanduser()))
    if real.is_dir():
        return _Folder(real)
    if not real.is_file():
        raise ArenaError(f"There is no zip or folder called {path}.")
    try:
        archive = open_zip(opened.enter_context(open_ordinary(real)), _MAX_INDEX)
    except Refusal:
        raise ArenaError(
            f"{path} is not a zip that can be read. If it was cut short, download it again. "
            "If it is another kind of archive, unpack it and name the folder."
        ) from None
    members = [(name.removeprefix("./"), info) for name, info in zip_members(archive)]
    return _Zipped(disk_name(str(real)), archive, members)


class _Folder(Tree):
    def __init__(self, path: Path) -> None:
        self._paths = {disk_name(child.name): child for child in path.iterdir()}
        folders = [n for n, p in self._paths.items() if p.is_dir() and not is_league(markers(p))]
        files = [name for name, child in self._paths.items() if child.is_file()]
        super().__init__(disk_name(str(path)), folders, files)

    def folder(self, name: str) -> Tree:
        return _Folder(self._paths[name])

    def list_folder(self, name: str, contents: Contents) -> None:
        list_folder(self._own(name), contents, snapshots=Path(os.devnull))

    def list_file(self, name: str, new_name: str, contents: Contents) -> None:
        contents.add(relative_path(new_name), disk_file(self._own(name)))

    def _own(self, name: str) -> Path:
        if self._paths[name].is_symlink():
            raise Refusal(f"{name} is a link, which may lead to another's work. Put a copy in.")
        return self._paths[name]


class _Zipped(Tree):
    """A member belongs to the first part of its name. The rest is checked when it is listed."""

    def __init__(self, place: str, archive: zipfile.ZipFile, members: Members) -> None:
        self._archive = archive
        self._under: defaultdict[str, Members] = defaultdict(list)
        self._files: dict[str, zipfile.ZipInfo] = {}
        for name, info in members:
            top, *rest = re.split(r"[/\\]+", name, maxsplit=1)
            if rest and top not in ("", ".."):
                self._under[top].append((rest[0], info))
            else:
                self._files[name] = info
        super().__init__(place, list(self._under), list(self._files))

    def folder(self, name: str) -> Tree:
        return _Zipped(f"{self.place}/{name}", self._archive, self._under[name])

    def list_folder(self, name: str, contents: Contents) -> None:
        list_members(self._archive, self._under[name], contents)

    def list_file(self, name: str, new_name: str, contents: Contents) -> None:
        list_members(self._archive, [(new_name, self._files[name])], contents)
