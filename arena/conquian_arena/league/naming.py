"""The one way that a user names a bot that has played."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from conquian_arena.errors import UsageError
from conquian_arena.intake.names import PACKED, default_name, name_key
from conquian_arena.intake.variants import read_variant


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
