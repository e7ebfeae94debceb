"""Reads a bot as it is typed: `greedy`, `tuned.py:w=0.3,depth=2` or `bots.py:Bold,w=1`."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from conquian_arena.errors import UsageError, for_page
from conquian_arena.intake.builtin import example_paths
from conquian_arena.intake.names import MAX_NAME, PACKED, default_name, name_key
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
    """Split a path from its class and parameters. A path that exists keeps its colons."""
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
            sweep = for_page("", otherwise=" To try several values, use `conquian sweep`.")
            raise UsageError(
                f"{item[:40]!r} is not a parameter. Write them as in tuned.py:w=0.3,depth=2, "
                f"with a list in brackets.{sweep}"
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


def bot_name(typed: str, names: Iterable[str], sources: Mapping[str, str] | None = None) -> str:
    """The one of `names` that `typed` means, or `typed` itself if there is none.

    It may be the name in any letter case, or the path that the bot was submitted by. `sources`
    gives names by such paths; without it, a path stands for the name that it would be given.
    """
    by_key = {name_key(name): name for name in names}
    text = typed.encode(errors="replace").decode()
    if name_key(text) in by_key or "\0" in typed:
        return by_key.get(name_key(text), typed)
    for source in (typed, os.path.realpath(os.path.expanduser(typed))):
        if sources and source in sources:
            return sources[source]
    return by_key.get(name_key(name_from_path(typed)), typed)


def name_from_path(typed: str) -> str:
    """The name that a bot submitted by this path would get. Anything else is left as it is."""
    with suppress(UsageError):
        if (variant := read_variant(typed)).path != typed:
            return variant.named(name_from_path(variant.path))
    is_path = typed.lower().endswith((".py", ".ipynb", *PACKED, os.sep)) or (
        os.sep in typed and os.path.exists(typed)
    )
    return default_name(Path(os.path.abspath(os.path.expanduser(typed)))) if is_path else typed


def _exists(path: str) -> bool:
    return locate(path) is not None
