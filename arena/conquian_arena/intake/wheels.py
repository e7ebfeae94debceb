"""Has pip fetch and unpack wheels, within limits. None of their code runs here."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from glob import glob
from importlib.metadata import PathDistribution
from importlib.util import find_spec
from pathlib import Path
from time import monotonic

from packaging.utils import parse_wheel_filename

from conquian_arena.errors import MachineFault, Refusal, raise_limit
from conquian_arena.installing import how_to_install
from conquian_arena.intake import run_pip
from conquian_arena.records.units import format_size

_MOST_FILES = 100_000
_POLL = 0.2  # seconds
_PATH_OR_ADDRESS = re.compile(r"\S*[/\\]\S*")
_PIP = run_pip.__file__, "--quiet", "--no-input", "--disable-pip-version-check"


class Unavailable(Refusal):
    """pip could not get them. The text is pip's own last words, less this machine's paths."""


class Installer:
    """Everything that it writes is in `work`, an empty folder."""

    def __init__(self, work: Path, max_bytes: int, seconds: float) -> None:
        if not find_spec("pip"):
            raise MachineFault(
                f"A league with `packages` needs pip. To get it, {how_to_install('pip')}"
            )
        self._work = work
        self._output = work / "output.txt"
        self._max_bytes = max_bytes
        self._seconds = seconds
        self._deadline = monotonic() + seconds
        self._cpu_before = _cpu_of_children()

    def download(self, wanted: Iterable[object], limited: Iterable[object]) -> dict[str, Path]:
        """The wheels of `wanted` and of what they need, by name==version.

        `limited` constrains versions, and adds no package. The index is the one that the organiser
        has given pip.
        """
        folder, constraints = self._work / "wheels", self._work / "constraints.txt"
        shutil.rmtree(folder, ignore_errors=True)  # what an earlier call got
        constraints.write_text("".join(f"{each}\n" for each in limited), encoding="utf-8")
        options = "--only-binary", ":all:", "--dest", folder, "--constraint", constraints
        self._pip("download", *options, "--", *wanted)
        return {"{}=={}".format(*parse_wheel_filename(w.name)): w for w in folder.iterdir()}

    def unpack(self, wheels: list[Path]) -> Path:
        """The folder to import them from. It has bytecode too, since bots cannot write any."""
        self._check(wheels)
        target = self._work / "packages"
        options = "--isolated", "--no-index", "--no-deps", "--no-compile", "--no-user"
        self._pip("install", *options, "--target", target, *wheels)
        # Its status is ignored, since some packages hold files that are not meant to compile.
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
            if any("@" in need.partition(";")[0] for need in needs_of(wheel)):
                raise Refusal(f"{wheel.name} depends on an address, not a name.")

    def _pip(self, *arguments: object) -> None:
        if not (status := self._run(*_PIP, *arguments)):
            return
        lines = self._output.read_text("utf-8", errors="replace").strip().splitlines()
        if status == run_pip.UNAVAILABLE:
            said = "\n".join(line[:200] for line in lines[-3:])
            raise Unavailable(_PATH_OR_ADDRESS.sub("…", said.replace(str(self._work), "")))
        why = lines[-1][:400] if lines else f"it ended with status {status}"
        raise MachineFault(
            f"pip cannot reach its index or cannot write here, so no bot is blamed: {why}\n"
            "Try again once that is mended."
        )

    def _run(self, *arguments: object) -> int:
        """Run Python within the limits, and return its exit status."""
        with self._output.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-P", *map(str, arguments)],
                cwd=self._work,
                env=os.environ | {"TMPDIR": str(self._work)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            while monotonic() < self._deadline:
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(_POLL)
                # Only downloads: what is unpacked has been checked before.
                # Unlike Path.glob, this glob allows for folders that pip deletes meanwhile.
                downloads = [self._work / name for name in glob("*/*.*", root_dir=self._work)]
                if sum(map(_size, downloads)) > 2 * self._max_bytes:
                    raise self._too_large()
        finally:
            process.kill()
            process.wait()
        raise self._too_slow()

    def _too_slow(self) -> Refusal | MachineFault:
        """The packages are to blame only if most of the time went on work, and not on waiting."""
        if _cpu_of_children() - self._cpu_before > self._seconds / 2:
            return Refusal(
                f"its packages took over {self._seconds:g} s to install. Ask for fewer, or "
                f"{raise_limit('install_time')}."
            )
        return MachineFault(
            f"pip was still waiting for its index or this machine after {self._seconds:g} s, so "
            "no bot is blamed. Try again, or raise install_time in league.toml."
        )

    def _too_large(self) -> Refusal:
        return Refusal(
            f"its packages are over the limit of {format_size(self._max_bytes)} or "
            f"{_MOST_FILES:,} files. Ask for fewer, or {raise_limit('max_package_bytes')}."
        )


def needs_of(wheel: Path) -> list[str]:
    """Its requirements as they are written. An old wheel's may not follow today's standard."""
    with zipfile.ZipFile(wheel) as archive:
        infos = [path for path in zipfile.Path(archive).iterdir() if path.suffix == ".dist-info"]
        return [need for info in infos for need in PathDistribution(info).requires or ()]


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _size(path: Path) -> int:
    with suppress(OSError):  # pip has just moved it
        return path.stat().st_size
    return 0
