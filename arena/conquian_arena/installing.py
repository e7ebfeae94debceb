"""How to install a package beside the arena, with the tools that this machine has."""

import shlex
import shutil
import sys
import sysconfig
from importlib.util import find_spec

_PACKAGES = {"sklearn": "scikit-learn", "cv2": "opencv-python", "PIL": "pillow", "yaml": "pyyaml"}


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
    return f"run: {shlex.join([*command, requirement])}"


def platform() -> str:
    """What compiled packages are made for."""
    return f"{sys.implementation.cache_tag} on {sysconfig.get_platform()}"
