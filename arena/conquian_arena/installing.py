"""This install: its release and its project's files, and how to add a package beside it."""

import shutil
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from conquian_arena.errors import quoted

_SITE_PACKAGES = Path(__file__).parents[1]
_CHECKOUT = _SITE_PACKAGES.parent  # of an editable install
_CARRIED_PROJECT = _SITE_PACKAGES / "conquian_arena" / "kit" / "project" / "pyproject.toml"
_PACKAGES = {"sklearn": "scikit-learn", "cv2": "opencv-python", "PIL": "pillow", "yaml": "pyyaml"}


@cache
def project() -> dict[str, Any]:
    """The pyproject.toml that this install was built from."""
    import tomli

    path = _CARRIED_PROJECT if _CARRIED_PROJECT.exists() else _CHECKOUT / "pyproject.toml"
    return tomli.loads(path.read_text("utf-8"))


def release() -> str:
    return str(project()["project"]["version"])


def carried_files() -> dict[str, Path]:
    """Where the files are that a wheel carries from outside its packages, by their usual paths."""
    carried = project()["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    if _CARRIED_PROJECT.exists():
        return {source: _SITE_PACKAGES / target for source, target in carried.items()}
    return {source: _CHECKOUT / source for source in carried}


def package_of(module: str) -> str:
    """The likely name of the package that holds `module`."""
    return _PACKAGES.get(module, module)


def how_to_install(requirement: str) -> str:
    """The end of a sentence. An environment that uv made has no pip."""
    if find_spec("pip"):
        command = [sys.executable, "-m", "pip", "install"]
    elif shutil.which("uv"):
        command = ["uv", "pip", "install", "--python", sys.executable]
    else:
        return f"install {requirement} with the tool that made the environment {sys.prefix}"
    return f"run: {' '.join(map(quoted, [*command, requirement]))}"


def platform() -> str:
    """What compiled packages are made for."""
    return f"{sys.implementation.cache_tag} on {sysconfig.get_platform()}"
