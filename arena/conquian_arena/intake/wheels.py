"""Has pip fetch and unpack wheels, within limits. None of their code runs here."""

import os
import subprocess
import sys
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PathDistribution
from importlib.util import find_spec
from pathlib import Path
from time import monotonic

from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from conquian_arena.errors import MachineFault, Refusal
from conquian_arena.installing import how_to_install
from conquian_arena.parsing.units import format_size

_MOST_FILES = 100_000
_POLL = 0.2  # seconds
# --only-binary does not cover a wheel that depends on a source archive by its address. pip builds
# one in another process, so it is allowed to start none.
_PIP = """
import runpy, sys

def refuse(event, arguments):
    if event == "subprocess.Popen":
        raise PermissionError("a source build is refused")

sys.addaudithook(refuse)
runpy.run_module("pip", run_name="__main__")
"""


class Unavailable(Refusal):
    """pip could not get them. The text is pip's own last words."""


class Installer:
    """Everything that it writes is in `work`, an empty folder."""

    def __init__(self, work: Path, max_bytes: int, seconds: float) -> None:
        if not find_spec("pip"):
            raise MachineFault(
                f"A league with `packages` needs pip. To get it, {how_to_install('pip')}"
            )
        self._work = work
        self._max_bytes = max_bytes
        self._seconds = seconds
        self._deadline = monotonic() + seconds

    def download(self, wanted: Iterable[object], limited: Iterable[object]) -> dict[str, Path]:
        """The wheels of `wanted` and of what they need, by name==version.

        `limited` constrains versions, and adds no package. The index is the one that the organiser
        has given pip.
        """
        folder, constraints = self._work / "wheels", self._work / "constraints.txt"
        constraints.write_text("".join(f"{each}\n" for each in limited), encoding="utf-8")
        options = "--only-binary", ":all:", "--dest", folder, "--constraint", constraints
        self._run("-c", _PIP, "download", "--quiet", "--no-input", *options, "--", *wanted)
        return {"{}=={}".format(*parse_wheel_filename(w.name)): w for w in folder.iterdir()}

    def unpack(self, wheels: list[Path]) -> Path:
        """The folder to import them from. It has bytecode too, since bots cannot write any."""
        self._check(wheels)
        target = self._work / "packages"
        options = "--isolated", "--no-index", "--no-deps", "--no-compile", "--no-user"
        self._run("-c", _PIP, "install", "--quiet", *options, "--target", target, *wheels)
        with suppress(Unavailable):  # some packages hold files that are not meant to compile
            mode = "--invalidation-mode", "unchecked-hash"
            self._run("-m", "compileall", "-qq", *mode, "-s", target, target)
        return target

    def _check(self, wheels: list[Path]) -> None:
        sizes: list[int] = []
        for wheel in wheels:
            with zipfile.ZipFile(wheel) as archive:
                sizes += [member.file_size for member in archive.infolist()]
                if sum(sizes) > self._max_bytes or len(sizes) > _MOST_FILES:
                    raise self._too_large()
                for folder in zipfile.Path(archive).iterdir():
                    if folder.name.endswith(".dist-info"):
                        needs = PathDistribution(folder).requires or []
                        if any(Requirement(need).url for need in needs):
                            raise Refusal(f"{wheel.name} depends on an address, not a name.")

    def _run(self, *arguments: object) -> None:
        log = self._work / "output.txt"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-P", *map(str, arguments)],
                cwd=self._work,
                env=os.environ | {"TMPDIR": str(self._work)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            self._wait(process)
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            lines = log.read_text("utf-8", errors="replace").strip().splitlines()
            raise Unavailable("\n".join(line[:200] for line in lines[-3:]))

    def _wait(self, process: "subprocess.Popen[bytes]") -> None:
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL)
                return
            if monotonic() > self._deadline:
                raise Refusal(
                    f"its packages took over {self._seconds:g} s to install. Ask for fewer, or "
                    "raise install_time in league.toml."
                )
            # Only downloads: what is unpacked has been checked before.
            if sum(map(_size, self._work.glob("*/*.*"))) > 2 * self._max_bytes:
                raise self._too_large()

    def _too_large(self) -> Refusal:
        return Refusal(
            f"its packages are over the limit of {format_size(self._max_bytes)} or "
            f"{_MOST_FILES:,} files. Ask for fewer, or raise max_package_bytes in league.toml."
        )


def _size(path: Path) -> int:
    with suppress(OSError):  # pip has just moved it
        return path.stat().st_size
    return 0
