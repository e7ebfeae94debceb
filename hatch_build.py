"""Compiles the engine with Cython while the package is built. CONQUIAN_PURE=1 skips it.

A machine whose own C compiler is missing or fails borrows Zig's, from the package index. The
package is whole without either, so no failure here may fail an install.
"""

import ast
import os
import platform
import runpy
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
from setuptools import Extension, setup

name = sys.argv.pop()
flags = [] if sys.platform == "win32" else ["-O3", "-g0"]
extension = Extension(name, [f"{name}.c"], extra_compile_args=flags)
setup(ext_modules=[extension], py_modules=[], script_args=["build_ext", "--inplace"])
"""
ZIG = "ziglang==0.17.1"


def can_compile() -> bool:
    return (
        os.environ.get("CONQUIAN_PURE", "0") in ("", "0")
        and sys.implementation.name == "cpython"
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
                case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(attr="declare")) as call):
                    # A declared constant is a C variable, which Python could not otherwise import.
                    lines += _declared(name, call), f"globals()[{name!r}] = {name}"
                case _:
                    _check_errors_quickly(node)
                    lines.append(ast.unparse(node))
    return "\n".join(lines)


def _declared(name: str, call: ast.Call) -> str:
    """A constant's declaration. A plain mask is given to C as a literal, which it can fold."""
    match call.args:
        case [ast.Name("Mask"), ast.Constant(int(mask))]:
            return f'cdef extern from *:\n    const Mask {name} "{mask}ULL"'
    return f"{name} = {ast.unparse(call)}"


def _check_errors_quickly(tree: ast.AST) -> None:
    """Have callers ask Python for an exception only after a result of -1, and not on every call."""
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(
                decorator_list=[*_, ast.Attribute(attr="cfunc" | "ccall")],
                returns=ast.Name("Int" | "Mask" | "Flag"),
            ):
                node.decorator_list.append(ast.parse(QUICK_CHECK, mode="eval").body)


def compile_engine(folder: Path) -> Path:
    name: str = COMPILED["name"]()
    (folder / f"{name}.pyx").write_text(joined_source(), "utf-8")
    _python(folder, "-m", "cython", f"{name}.pyx")
    try:
        _python(folder, "-c", SETUP, name)
    except subprocess.CalledProcessError:
        # Zig is no build dependency, or an index that lacks it would fail the whole install.
        _python(
            folder, "-m", "pip", "install", "--no-user", "--only-binary=:all:", "--target=.", ZIG
        )
        flags = zig_flags(sysconfig.get_platform(), platform.machine(), _python_library())
        include = sysconfig.get_path("include")
        _python(
            folder, "-m", "ziglang", "cc", f"{name}.c", "-I", include, *flags, "-o", name + SUFFIX
        )
    return folder / (name + SUFFIX)


def zig_flags(system: str, machine: str, python_library: Path) -> list[str]:
    """What `zig cc` needs to make an extension module. `system` is as sysconfig names it."""
    flags = ["-shared", "-O2", "-s", "-fwrapv", "-fno-strict-aliasing", "-DNDEBUG"]
    if system.startswith("win"):
        # `machine` is the processor's, and an ARM laptop may run an x64 Python.
        processor = "aarch64" if system == "win-arm64" else "x86_64"
        return [*flags, "-target", f"{processor}-windows-gnu", "-DMS_WIN64", str(python_library)]
    if system.startswith("macosx"):
        processor = "aarch64" if machine == "arm64" else "x86_64"
        return [*flags, "-target", f"{processor}-macos.11.0", "-undefined", "dynamic_lookup"]
    return [*flags, "-fPIC", "-mcpu=baseline"]


def _python_library() -> Path:
    """What an extension module is linked with on Windows."""
    return Path(sys.base_prefix, "libs", "python{}{}.lib".format(*sys.version_info))


def _python(folder: Path, *arguments: str) -> None:
    """Run Python in `folder`, where Zig's caches go too."""
    cache = str(folder / "cache")
    subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"ZIG_GLOBAL_CACHE_DIR": cache, "ZIG_LOCAL_CACHE_DIR": cache},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=True,
    )


class CompileEngine(BuildHookInterface[Any]):
    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

    def dependencies(self) -> list[str]:
        # Pinned, since what Cython makes of an annotation varies between its releases.
        return ["cython==3.3.2", "pip", "setuptools>=70"] if can_compile() else []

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
