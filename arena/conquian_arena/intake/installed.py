"""The packages that this machine has."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

ARENA = "conquian-arena"
# What every bot may import without asking, with all that these need. The arena's other libraries
# may change with any release, so a bot that uses one lists it in its requirements.
BOT_LIBRARIES = ("grpcio", "numpy", "protobuf", "pytest", "rich")

_NAME = re.compile(r"^[\w.-]+")


@cache
def provided() -> dict[str, str]:
    """The version of each package that is installed wherever the arena is."""
    return with_dependencies([ARENA])


def with_dependencies(packages: Sequence[str]) -> dict[str, str]:
    """The versions of these packages and of all that they need, as far as this machine has them."""
    versions: dict[str, str] = {}
    names = list(packages)
    for name in names:
        if name not in versions:
            with suppress(metadata.PackageNotFoundError):
                versions[name] = metadata.version(name)
                names += [canonicalize_name(need.name) for need in needs_here(name)]
    return versions


def needs_here(package: str, extra: str = "") -> list[Requirement]:
    """What an installed package needs on this machine, when it is asked for with `extra`."""
    needs = []
    for written in metadata.requires(package) or ():
        try:
            need = Requirement(written)
        except InvalidRequirement:  # an old package's versions, such as >=5.1.*
            need = Requirement(_NAME.findall(written)[0])
        if not need.marker or need.marker.evaluate({"extra": extra}):
            need.marker = None
            needs.append(need)
    return needs


def needed_anywhere(needs: Iterable[str]) -> set[str]:
    """The packages that `needs` or the arena's own packages bring on any system, but for extras.

    A `pip freeze` lists these with no marker, as it does colorama on Windows.
    """
    ours = [need for name in provided() for need in metadata.requires(name) or ()]
    usual = [need for need in (*ours, *needs) if "extra" not in need.partition(";")[2]]
    return {canonicalize_name(name) for need in usual for name in _NAME.findall(need)}
