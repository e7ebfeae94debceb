"""Compiles the engine with Cython while the package is built, if this machine can.

The package is whole without it, so no failure here may fail an install. CONQUIAN_PURE=1 skips it.
"""

import ast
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

EXTENSION = Path(__file__).parent / "sdk" / "conquian" / "_extension"
COMPILED = runpy.run_path(str(EXTENSION / "compiled.py"))
SUFFIX: str = sysconfig.get_config_var("EXT_SUFFIX")

# Bounds are checked, as by default, and so is None: a bad argument must raise and never crash.
HEADER = """\
# cython: language_level=3, nonecheck=True, binding=False, auto_pickle=False
from __future__ import annotations
import cython
"""
QUICK_CHECK = "cython.exceptval(-1, check=True)"
SETUP = """\
import sys
from Cython.Build import cythonize
from setuptools import Extension, setup

name = sys.argv.pop()
flags = [] if sys.platform == "win32" else ["-O3", "-g0"]
extension = Extension(name, [f"{name}.pyx"], extra_compile_args=flags)
setup(ext_modules=cythonize(extension), script_args=["build_ext", "--inplace"])
"""


def can_compile() -> bool:
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "")
    return (
        os.environ.get("CONQUIAN_PURE", "0") in ("", "0")
        and sys.implementation.name == "cpython"
        # Windows names no compiler, and leaves it to setuptools to look for one.
        and (sys.platform == "win32" or bool(compiler and shutil.which(compiler[0])))
        and Path(sysconfig.get_path("include"), "Python.h").exists()
    )


def joined_source() -> str:
    """The engine's parts as one module, so that C can inline the calls between them."""
    parts = {f"conquian.{part}" for part in (*COMPILED["PARTS"], "_extension.c_types")}
    lines = [HEADER, Path(COMPILED["C_TYPES"]).read_text("utf-8")]
    for source in COMPILED["SOURCES"]:
        for node in ast.parse(Path(source).read_text("utf-8")).body:
            match node:
                case ast.ImportFrom(module) if module in parts or module == "__future__":
                    pass
                case ast.ImportFrom("conquian._extension", [ast.alias("cython")]):
                    pass
                case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(attr="declare"))):
                    # A declared constant is a C variable, which Python could not otherwise import.
                    lines += ast.unparse(node), f"globals()[{name!r}] = {name}"
                case _:
                    _check_errors_quickly(node)
                    lines.append(ast.unparse(node))
    return "\n".join(lines)


def _check_errors_quickly(tree: ast.AST) -> None:
    """Have callers ask Python for an exception only after a result of -1, and not on every call."""
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(
                decorator_list=[ast.Attribute(attr="cfunc" | "ccall")],
                returns=ast.Name("Int" | "Mask" | "Flag"),
            ):
                node.decorator_list.append(ast.parse(QUICK_CHECK, mode="eval").body)


def compile_engine(folder: Path) -> Path:
    name: str = COMPILED["name"]()
    (folder / f"{name}.pyx").write_text(joined_source(), "utf-8")
    subprocess.run(
        [sys.executable, "-c", SETUP, name],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=True,
    )
    return folder / (name + SUFFIX)


class CompileEngine(BuildHookInterface[Any]):
    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory()

    def dependencies(self) -> list[str]:
        # Pinned, since what Cython makes of an annotation varies between its releases.
        return ["cython==3.3.2", "setuptools>=70"] if can_compile() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        in_place = EXTENSION / (COMPILED["name"]() + SUFFIX)
        if not can_compile() or (version == "editable" and in_place.exists()):
            return
        try:
            library = compile_engine(Path(self._scratch.name))
        except subprocess.CalledProcessError as error:
            self.app.display_warning(f"The engine stays plain Python:\n{error.output[-2000:]}")
            return
        if version == "editable":
            for stale in EXTENSION.glob(f"{COMPILED['PREFIX']}*{SUFFIX}"):
                stale.unlink()
            shutil.copy(library, in_place)
        else:
            build_data["force_include"][str(library)] = f"conquian/_extension/{library.name}"
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
