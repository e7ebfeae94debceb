"""What every bot may read: the system's software, this Python, and its installed packages."""

import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from glob import glob
from importlib.util import find_spec
from pathlib import Path

from conquian_arena.errors import ArenaError
from conquian_arena.sandbox import boot

BOOT = os.path.realpath(boot.__file__)
DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
SDK = ("conquian", "conquian_bots")

# Not all of /usr: people keep their work in /usr/src, above all in containers.
_SYSTEM = (
    *(
        f"{prefix}/{folder}"
        for prefix in ("", "/usr", "/usr/local")
        for folder in ("bin", "lib", "lib64", "libexec", "share")
    ),
    "/nix/store",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/java*",
    "/etc/ld-musl*",
    "/etc/mime.types",  # Python's mimetypes fails if it can see this file and not read it
    # torch and onnxruntime pick their arithmetic by these.
    "/proc/cpuinfo",
    "/sys/devices/system/cpu/kernel_max",
    "/sys/devices/system/cpu/online",
    "/sys/devices/system/cpu/possible",
    "/sys/devices/system/cpu/present",
)


@dataclass(frozen=True)
class ReadablePaths:
    interpreter: str
    readable: tuple[str, ...]  # files and folders, none inside another
    site_packages: tuple[str, ...]  # the folders of installed packages
    sdk: dict[str, str]  # our packages, where they lie outside those folders
    editable: dict[str, str]  # other packages outside them, installed with `pip install -e`
    libraries: tuple[str, ...]  # the entries of LD_LIBRARY_PATH that bots can read

    def hidden_in(self, text: str, snapshot: Path) -> str:
        """Return `text` without the places where this machine keeps a bot, packages and Python."""
        snapshot = snapshot.resolve()
        places = [str(snapshot), str(snapshot.parent), sys.prefix, *self.readable]
        longest_first = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
        return re.sub(rf"(?<![\w/])(?:{longest_first})(?![\w.-])", "…", text)


def find_readable_paths() -> ReadablePaths:
    """What bots need of this system and Python. It never includes a checkout or working folder."""
    # In a virtual environment, sys.executable only points at the base interpreter.
    interpreter = os.path.realpath(getattr(sys, "_base_executable", None) or sys.executable)
    prefixes = {sys.base_prefix, sys.base_exec_prefix}
    python = [os.path.join(prefix, lib) for prefix in prefixes for lib in ("lib", sys.platlibdir)]
    base = [interpreter, BOOT, *python, sysconfig.get_path("stdlib")]
    base += [path for pattern in _SYSTEM for path in glob(pattern)]
    path = tuple(dict.fromkeys(os.path.realpath(entry) for entry in sys.path if _is_site(entry)))

    def elsewhere(packages: Iterable[tuple[str, str]]) -> dict[str, str]:
        real = {name: os.path.realpath(folder) for name, folder in packages}
        return {
            name: folder for name, folder in real.items() if os.path.dirname(folder) not in path
        }

    sdk = elsewhere((name, folder) for name in SDK for folder in package_folders(name))
    editable = elsewhere(
        (name, folder)
        for name, folder in _editable_packages(path)
        if name not in (*SDK, "conquian_arena") and not _holds_home_or_cwd(folder)
    )
    readable = outermost([*base, *path, *sdk.values(), *editable.values()])
    wanted = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    libraries = tuple(entry for entry in wanted if os.path.isabs(entry) and inside(entry, readable))
    return ReadablePaths(interpreter, readable, path, sdk, editable, libraries)


def package_folders(name: str) -> list[str]:
    spec = find_spec(name)
    return list(spec.submodule_search_locations or ()) if spec else []


def inside(path: str, folders: Iterable[str]) -> str | None:
    """The first of `folders` that is `path` or holds it."""
    whole = path + os.sep
    return next((top for top in folders if whole.startswith(top.rstrip(os.sep) + os.sep)), None)


def outermost(paths: Iterable[str]) -> tuple[str, ...]:
    """The `paths` that exist, both as given and resolved, without any that is inside another."""
    existing = [path for path in paths if os.path.exists(path)]
    kept: list[str] = []
    for path in sorted({*map(os.path.abspath, existing), *map(os.path.realpath, existing)}):
        if not inside(path, kept):
            kept.append(path)
    return tuple(kept)


def check_private(private: Iterable[Path], readable: Iterable[str]) -> None:
    """Raise ArenaError if a `private` folder is inside a `readable` one."""
    tops = tuple(readable)
    for folder in private:
        if top := inside(os.path.realpath(folder), tops):
            raise ArenaError(
                f"Bots could read {folder}: it lies inside {top}, which they need in order to "
                "run. Move it somewhere else, such as your home folder."
            )


def _is_site(entry: str) -> bool:
    if not (os.path.isabs(entry) and os.path.isdir(entry)):
        return False
    if os.path.basename(entry) in ("site-packages", "dist-packages"):
        return True
    # A folder made by `pip install --target` has neither name.
    return bool(glob("*.dist-info", root_dir=entry)) and not _holds_home_or_cwd(entry)


def _holds_home_or_cwd(folder: str) -> bool:
    """Whether `folder` holds the working folder or the user's home."""
    places = (os.curdir, os.path.expanduser("~"))
    return any(inside(os.path.realpath(place), [os.path.realpath(folder)]) for place in places)


def _editable_packages(sites: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Packages installed with `pip install -e`, by a .pth file or by setuptools' finder."""
    found: list[tuple[str, Path]] = []
    for folder in map(Path, sites):
        for file in folder.glob("*.pth"):
            with suppress(OSError, ValueError):
                for line in file.read_text().splitlines():
                    if line.strip() and not line.startswith(("#", "import ", "import\t")):
                        found += [(child.name, child) for child in (folder / line).iterdir()]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable___"):
            found += [(key, Path(value)) for key, value in getattr(module, "MAPPING", {}).items()]
    for name, package in found:
        if name.isidentifier() and os.path.isfile(package / "__init__.py"):
            yield name, str(package)
