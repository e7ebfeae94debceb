"""The packages that a Python bot asks for, in its requirements.txt or its pyproject.toml."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from conquian_arena.errors import ArenaError, Refusal
from conquian_arena.intake import poetry
from conquian_arena.intake.installed import ARENA, provided
from conquian_arena.records import toml_file
from conquian_arena.records.bots import Program

REQUIREMENTS, PYPROJECT = "requirements.txt", "pyproject.toml"

_MOST_LINES = 500
_LONGEST = 200  # characters of a name, its extras and its versions
_ARENA = re.compile(r"conquian[-_.]arena|^conquian\s*($|[=<>~@;])", re.I)
_EXTRAS = re.compile(r"\[[\w, -]+\]")
_PATH = re.compile(r"[./~\\]|[A-Za-z]:[/\\]|\S*\.(whl|zip|tar|t[gbx]z|tar\.\w+)$")
_BY_NAME = "Name the package, as in scikit-learn==1.5.0."


class Line(NamedTuple):
    place: str  # for a message, such as: requirements.txt, line 3 (numpy==2.1)
    requirement: Requirement

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name)


def requirements_file(folder: Path, program: Program) -> Path | None:
    """The nearest to the entry file, in the snapshot `folder`."""
    for parent in Path(program.entry).parents if program.entry else ():
        files = {path.name.lower(): path for path in (folder / parent).iterdir() if path.is_file()}
        for name in (REQUIREMENTS, f"{REQUIREMENTS}.txt", PYPROJECT):
            if name in files:
                return files[name]
    return None


def read_requirements(file: Path) -> list[Line]:
    """Those that apply to this machine, and of the arena only its extras. Raises Refusal."""
    if file.stat().st_size > toml_file.MAX_BYTES:
        raise Refusal(f"{file.name} is over {toml_file.MAX_BYTES >> 10} KiB. Shorten it.")
    text = toml_file.tidy(toml_file.decode(file.read_bytes()))
    written = list(_dependencies(text) if file.name.lower() == PYPROJECT else _lines(text))
    if len(written) > _MOST_LINES:
        raise Refusal(f"{file.name} lists over {_MOST_LINES} packages. List those it imports.")
    lines = []
    for where, words in written:
        place = f"{file.name}, {where} ({words[:80]})"
        if not _ARENA.search(words):
            lines.append(_line(place, words))
        elif extras := _EXTRAS.search(words):
            lines.append(_line(place, ARENA + extras[0]))
    return [line for line in lines if line]


def _lines(text: str) -> Iterator[tuple[str, str]]:
    before = ""
    for number, line in enumerate(text.split("\n"), 1):
        words = re.sub(r"(^|\s)#.*", "", line).strip().removesuffix("\\").strip()
        # `pip freeze` names an editable install in the comment above its path.
        if words and not (words.startswith("-e") and before[:1] == "#" and _ARENA.search(before)):
            yield f"line {number}", words
        before = line


def _dependencies(text: str) -> Iterator[tuple[str, str]]:
    try:
        document = toml_file.parse_document(PYPROJECT, text)
    except ArenaError as error:
        raise Refusal(str(error)) from None
    listed = _table(document, "project").get("dependencies", [])
    if not isinstance(listed, list):
        raise Refusal(f'{PYPROJECT}: dependencies must be a list, as in ["numpy"].')
    for number, words in enumerate(listed, 1):
        yield f"dependency {number}", str(words).strip()
    if not listed:  # where there are both, Poetry's table only adds detail
        for name, words in poetry.requirements(_table(document, "tool", "poetry", "dependencies")):
            yield f"dependency {name[:80]}", words


def _table(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        table = table[key] if isinstance(table.get(key), dict) else {}
    return table


def _line(place: str, words: str) -> Line | None:
    if len(words.partition(";")[0]) > _LONGEST:
        raise Refusal(f"{place}: this is too long for a requirement. {_BY_NAME}")
    if words.startswith("-") or " --" in words:
        raise Refusal(
            f"{place}: options are refused, since the organiser chooses where "
            f"packages come from and how they are installed. {_BY_NAME}"
        )
    if (named := re.match(r"([\w.-]+) @ file:", words)) and canonicalize_name(
        named[1]
    ) in provided():
        return None  # conda's freeze writes this, and the bot has that package anyway
    if "://" in words or "@" in words:
        raise Refusal(
            f"{place}: addresses are refused, since packages come only from the organiser's "
            f"index. {_BY_NAME}"
        )
    if _PATH.match(words):
        raise Refusal(
            f"{place}: paths are refused. Put your own modules in the bot's folder, where they "
            "need no installing."
        )
    try:
        requirement = Requirement(words)
        applies = not requirement.marker or requirement.marker.evaluate()
    except (InvalidRequirement, ValueError, LookupError, RecursionError):
        raise Refusal(f"{place}: this is not a requirement. {_BY_NAME}") from None
    requirement.marker = None
    if _PATH.match(requirement.name):
        return _line(place, requirement.name)
    return Line(place, requirement) if applies else None
