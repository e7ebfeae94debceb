"""A bot's parameters: the keyword arguments of its constructor, and how people type them."""

import ast
import json
import re
from collections.abc import Mapping
from typing import Any

from conquian_arena.errors import UsageError

Parameters = Mapping[str, Any]  # the values are those that JSON can hold

MOST_CHARACTERS = 4000  # of one bot's parameters, as JSON
_WORDS = {"true": True, "false": False, "none": None}
# Up to the next comma that is outside quotes and brackets. A list may hold lists, one deep.
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_INNER = rf"[\[({{](?:{_QUOTED}|[^][(){{}}])*+[\])}}]"
_ITEM = re.compile(rf"(?:{_QUOTED}|[\[({{](?:{_QUOTED}|{_INNER}|[^][(){{}}])*+[\])}}]|[^,])++")


def split_items(text: str) -> list[str]:
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"{text[:30]}… is over {MOST_CHARACTERS:,} characters long.")
    return [item.strip() for item in _ITEM.findall(text) if item.strip()]


def read_value(text: str) -> Any:
    """A number, true, false, none, a list or a dictionary; and anything else is text."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return json.loads(json.dumps(ast.literal_eval(text), allow_nan=False))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def value_text(value: object) -> str:
    """What `read_value` reads back."""
    is_plain = isinstance(value, str) and re.fullmatch(r"[\w./-]+", value)
    return str(value) if is_plain and read_value(str(value)) == value else repr(value)


def parameters_text(parameters: Parameters) -> str:
    """As they are typed after a bot's path."""
    return ",".join(f"{name}={value_text(value)}" for name, value in parameters.items())


def as_json(parameters: Parameters) -> str:
    """The same for equal parameters in any order, and "" for none. Raises ValueError."""
    if wrong := [name for name in parameters if not name.isidentifier()]:
        raise ValueError(f"{wrong[0][:40]!r} cannot name a parameter. Use letters, digits and _")
    try:
        text = json.dumps(dict(parameters), sort_keys=True, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("a parameter is a number, true, false, text, a list or a table") from None
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"they are over {MOST_CHARACTERS:,} characters long. Put data in a file")
    return text if parameters else ""
