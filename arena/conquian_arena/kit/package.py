"""Packs this install up again as a source archive, which pip installs on any system."""

import gzip
import io
import tarfile
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from conquian_arena.installing import carried_files, project, release

# What Python and the build leave in a package's folder is of use only on this machine.
_MADE_HERE = {".pyc", ".so", ".pyd"}
_DATE = 1_580_601_600  # any fixed one after 1980, the earliest that a wheel can hold


def package_name() -> str:
    return f"conquian_arena-{release()}.tar.gz"


@cache
def package() -> bytes:
    """Return the archive. The same source gives the same bytes, however it was installed."""
    files = {name: path.read_bytes() for name, path in _sources()}
    # Before version 2.2 this file is only a label, so installers go by pyproject.toml.
    label = f"Metadata-Version: 2.1\nName: conquian-arena\nVersion: {release()}\n"
    files["PKG-INFO"] = label.encode()
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in sorted(files.items()):
            member = tarfile.TarInfo(f"conquian_arena-{release()}/{name}")
            member.size, member.mtime = len(data), _DATE
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(packed.getvalue(), compresslevel=6, mtime=0)


def _sources() -> Iterator[tuple[str, Path]]:
    """Yield each file that the build reads: its path in a checkout, and where it is now."""
    carried = carried_files()
    yield from carried.items()
    for source in project()["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        spec = find_spec(PurePosixPath(source).name)
        assert spec and spec.origin
        folder = Path(spec.origin).parent
        for path in folder.rglob("*"):
            inside = path.relative_to(folder)
            if path.is_file() and _is_source(inside) and path not in carried.values():
                yield f"{source}/{inside.as_posix()}", path


def _is_source(path: Path) -> bool:
    is_hidden = any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    return not is_hidden and path.suffix not in _MADE_HERE
