"""Compiles `engine/masks.py` with mypyc while the package is built, if this machine can.

The package is whole without it, so no failure here may fail an install. CONQUIAN_PURE=1 skips it.
"""

import os
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ENGINE = Path(__file__).parent / "sdk" / "conquian" / "engine"
COMPILED = runpy.run_path(str(ENGINE / "compiled.py"))
SUFFIX: str = sysconfig.get_config_var("EXT_SUFFIX")


def can_compile() -> bool:
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "")
    return (
        os.environ.get("CONQUIAN_PURE", "0") in ("", "0")
        and sys.implementation.name == "cpython"
        and bool(compiler and shutil.which(compiler[0]))
        and Path(sysconfig.get_path("include"), "Python.h").exists()
    )


class CompileMasks(BuildHookInterface[Any]):
    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory()

    def dependencies(self) -> list[str]:
        # Pinned, since what mypyc's output needs at run time varies between its releases.
        return ["mypy==2.5.0", "setuptools>=70"] if can_compile() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        name = COMPILED["name"]()
        in_place = ENGINE / (name + SUFFIX)
        if not can_compile() or (version == "editable" and in_place.exists()):
            return
        try:
            library = self._compile(name)
        except subprocess.CalledProcessError as error:
            self.app.display_warning(f"The engine stays plain Python:\n{error.output[-2000:]}")
            return
        if version == "editable":
            for stale in ENGINE.glob(f"{COMPILED['PREFIX']}*{SUFFIX}"):
                stale.unlink()
            shutil.copy(library, in_place)
        else:
            build_data["force_include"][str(library)] = f"conquian/engine/{library.name}"
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _compile(self, name: str) -> Path:
        folder = Path(self._scratch.name)
        shutil.copy(COMPILED["SOURCE"], folder / f"{name}.py")
        # Higher levels take seconds longer to build, and gain next to nothing.
        environment = os.environ | {"MYPYC_OPT_LEVEL": "1", "MYPYC_DEBUG_LEVEL": "0"}
        subprocess.run(
            [sys.executable, "-m", "mypyc", f"{name}.py"],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=True,
        )
        return folder / (name + SUFFIX)
