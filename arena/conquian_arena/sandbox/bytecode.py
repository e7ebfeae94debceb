"""Fills Python's bytecode cache for bots, which cannot write it and would compile at each start."""

import os
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from conquian_arena.sandbox.readable_paths import SDK, package_folders

_LIBRARIES = ("grpc", "numpy")
_HEADER = struct.Struct("<4I")  # of a .pyc file (PEP 552)

# The last line caches the modules that a bot imports, the standard library's among them.
_WARM = """
import compileall, sys
for folder in sys.argv[1:]:
    compileall.compile_dir(folder, quiet=2, force=True)
import numpy.random, grpc, conquian._runtime.client
"""


def warm() -> None:
    """Compile missing or stale bytecode. uv and editable installs compile none.

    When the cache is up to date, this costs a few dozen calls of stat.
    """
    ours = [folder for name in SDK for folder in package_folders(name)]
    sources = [source for folder in ours for source in Path(folder).rglob("*.py")]
    sources += [Path(top, "__init__.py") for name in _LIBRARIES for top in package_folders(name)]
    if any(map(_is_stale, sources)):
        unwanted = ("PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTHONOPTIMIZE")
        environment = {name: value for name, value in os.environ.items() if name not in unwanted}
        with suppress(OSError):  # without the cache, bots still start, but more slowly
            argv = [sys.executable, "-P", "-c", _WARM, *ours]
            subprocess.run(argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True)


def _is_stale(source: Path) -> bool:
    cache = source.parent / "__pycache__"
    if not os.access(cache if cache.exists() else source.parent, os.W_OK):
        return False
    try:
        with open(cache / f"{source.stem}.{sys.implementation.cache_tag}.pyc", "rb") as compiled:
            _, by_hash, changed, size = _HEADER.unpack(compiled.read(_HEADER.size))
        now = source.stat()
    except (OSError, struct.error):
        return True
    return not by_hash and (changed, size) != (int(now.st_mtime) % 2**32, now.st_size)
