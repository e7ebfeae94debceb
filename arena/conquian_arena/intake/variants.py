"""A bot as it is typed: `tuned.py`, `tuned.py:w=0.3,depth=2` or `bots.py:Bold,w=1`."""

import os
import re
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from conquian_arena.errors import UsageError
from conquian_arena.intake.builtin import example_paths
from conquian_arena.intake.names import MAX_NAME
from conquian_arena.records.parameters import Parameters, parameters_text, read_value, split_items

EXAMPLE = "example:"

_CLASS = re.compile(r"(\w+)(?:[:,]|$)")


class Variant(NamedTuple):
    path: str  # or an example's name
    bot_class: str = ""
    parameters: Parameters = MappingProxyType({})

    def __str__(self) -> str:
        """What `read_variant` reads back."""
        return f"{self.path}:{self._choices()}" if self._choices() else self.path

    def named(self, name: str) -> str:
        """A name that tells it from the other variants of the bot called `name`."""
        if not self._choices():
            return name
        return f"{name}:{self._choices()}"[: MAX_NAME - 4]  # with room for a number

    def _choices(self) -> str:
        return ",".join(filter(None, [self.bot_class, parameters_text(self.parameters)]))


def read_variant(spec: str) -> Variant:
    """A path that exists comes first, whatever its colons."""
    colons = [found.start() for found in re.finditer(":", spec[:4096])]
    there = [at for at in colons if _exists(spec[:at])]
    # If nothing is there, the error should name the path alone.
    likely = [at for at in colons if re.search(r"\.\w+$", spec[:at]) or "=" in spec[at:]]
    if _exists(spec) or not (there or likely):
        return Variant(spec)
    at = there[-1] if there else likely[0]
    named = _CLASS.match(spec, at + 1)
    bot_class, rest = (named[1], spec[named.end() :]) if named else ("", spec[at + 1 :])
    parameters: dict[str, Any] = {}
    for item in split_items(rest):
        name, equals, value = map(str.strip, item.partition("="))
        if not (equals and value and name.isidentifier()):
            raise UsageError(
                f"{item[:40]!r} is not a parameter. Write them as in tuned.py:w=0.3,depth=2, "
                "with a list in brackets. To try several values, use `conquian sweep`."
            )
        if name in parameters:
            raise UsageError(f"the parameter {name} is given twice. Keep one.")
        parameters[name] = read_value(value)
    return Variant(spec[:at], bot_class, parameters)


def split_bots(text: str) -> list[str]:
    """The bots in `greedy,tuned.py:w=1,depth=2`. A parameter belongs to the bot before it."""
    bots: list[str] = []
    for item in [text] if _exists(text) else split_items(text):
        if bots and re.match(r"\w+\s*=", item):
            bots[-1] += f",{item}"
        else:
            bots.append(item)
    return bots


def is_file_or_example(spec: str) -> bool:
    """Whether `spec`, less its class and parameters, names something that can be snapshotted."""
    with suppress(UsageError):
        spec = read_variant(spec).path
    return "\0" in spec or _exists(spec)


def locate(path: str) -> Path | str | None:
    """The absolute path that `path` names, or else the name of the example, or else None.

    A path comes before an example, or `submit *` would swap a student's `greedy` for ours.
    """
    if path and "\0" not in path and os.path.lexists(os.path.expanduser(path)):
        return Path(os.path.abspath(os.path.expanduser(path)))
    return example_named(path)


def example_named(text: str) -> str | None:
    name = text.casefold().removeprefix(EXAMPLE)
    return name if name in example_paths() else None


def _exists(path: str) -> bool:
    return locate(path) is not None
