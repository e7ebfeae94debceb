"""The packages that this machine has."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


@cache
def provided() -> dict[str, str]:
    """The version of each package that is installed wherever the arena is."""
    return with_dependencies(["conquian-arena"])


def with_dependencies(packages: Sequence[str]) -> dict[str, str]:
    """The versions of these packages and of all that they need, as far as this machine has them."""
    versions: dict[str, str] = {}
    names = list(packages)
    for name in names:
        if name not in versions:
            with suppress(metadata.PackageNotFoundError):
                versions[name] = metadata.version(name)
                needs = map(Requirement, metadata.requires(name) or ())
                usual = [n for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
                names += [canonicalize_name(need.name) for need in usual]
    return versions
