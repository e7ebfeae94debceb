"""Poetry's own table of dependencies, rewritten as standard requirements."""

import re
from collections.abc import Iterator
from typing import Any

from conquian_arena.errors import Refusal
from conquian_arena.intake.installed import ARENA

_UNDERSTOOD = {"version", "extras", "markers", "platform", "python", "optional"}
_CONSTRAINT = re.compile(r"(\^|~=|~|[<>=!]=|[<>=])?\s*([\w.*+!-]+)")
_RELEASE = re.compile(r"\d{1,18}(\.\d{1,18})*")


def requirements(table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the name and the requirement of each package that `poetry install` would install."""
    for name, value in table.items():
        about = value if isinstance(value, dict) else {"version": value}
        if name == ARENA:  # it may come from anywhere, since it is never installed
            about = {"extras": about.get("extras", [])}
        if name != "python" and not about.get("optional"):
            yield name, _requirement(name, about)


def _requirement(name: str, about: dict[str, Any]) -> str:
    extras, ranges = about.get("extras", []), [about.get(key, "") for key in ("version", "python")]
    are_plain = all(isinstance(each, str) and "|" not in each for each in ranges)
    if not are_plain or not isinstance(extras, list) or about.keys() - _UNDERSTOOD:
        raise Refusal(
            f"pyproject.toml, dependency {name[:80]}: give it one range of versions from the "
            'usual index, as in "^1.5", or list the packages in a requirements.txt.'
        )
    versions, pythons = map(_comparisons, ranges)
    words = f"{name}[{','.join(map(str, extras))}]" if extras else name
    words += ",".join(operator + version for operator, version in versions)
    markers = [f"python_full_version {operator} {version!r}" for operator, version in pythons]
    if "markers" in about:
        markers.append(f"({about['markers']})")
    if "platform" in about:
        markers.append(f"sys_platform == {about['platform']!r}")
    return f"{words}; {' and '.join(markers)}" if markers else words


def _comparisons(constraint: str) -> Iterator[tuple[str, str]]:
    """Yield standard operators and versions. ^1.2 allows 1.*, ^0.2 0.2.*, and ~1.2.3 1.2.*."""
    for operator, version in _CONSTRAINT.findall(constraint):
        if operator in ("^", "~") and (release := _RELEASE.match(version)):
            parts = release[0].split(".")
            first_not_zero = next((i for i, part in enumerate(parts) if int(part)), len(parts))
            fixed = parts[: first_not_zero + 1] if operator == "^" else parts[:2]
            yield ">=", version
            yield "==", f"{'.'.join(fixed)}.*"
        elif version != "*":
            yield "==" if operator in ("", "=") else operator, version
