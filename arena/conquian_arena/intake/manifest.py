"""bot.toml, in which an author says how the bot starts and what it is called."""

import shlex
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from pydantic_core import core_schema

from conquian_arena.errors import ArenaError, Refusal
from conquian_arena.intake.contents import MANIFEST, File
from conquian_arena.records.parameters import as_json
from conquian_arena.records.schemas import expected, parsed
from conquian_arena.records.toml_file import MAX_BYTES, TomlFile

_SHELL_WORDS = frozenset({"&&", "||", "|", ";", "&", "<", ">", ">>"})


@dataclass(frozen=True)
class Manifest:
    name: str | None = None
    entry: str | None = None
    command: tuple[str, ...] = ()
    bot_class: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()  # keys such as author, which mean nothing to us


def read_manifest(source: File) -> Manifest:
    # One chunk is enough for TomlFile to refuse a file that is too long.
    data = next(source.chunks()) if source.size > MAX_BYTES else source.read()
    try:
        file = TomlFile(MANIFEST, data, _SCHEMAS, _is_harmless, sections=["parameters"])
        if "command" in file.values and "entry" in file.values:
            raise file.error(
                "entry", "give entry for a Python bot or command for another, not both."
            )
    except ArenaError as error:
        raise Refusal(str(error)) from None
    values = {"bot_class" if key == "class" else key: value for key, value in file.values.items()}
    return Manifest(**values, ignored=tuple(file.ignored))


def _is_harmless(key: str, value: object) -> bool:
    """False for a key that decides what runs, if it is misspelt or was put in a section."""
    deciding = _SCHEMAS.keys() - {"name"}
    if isinstance(value, dict):
        return deciding.isdisjoint(value)
    return not get_close_matches(key, deciding, cutoff=0.8)


def _words(command: object) -> object:
    """A command that is written as one string, split into its words."""
    if not isinstance(command, str):
        return command
    try:
        words = shlex.split(command)
    except ValueError:
        raise ValueError("it has a quote that is not closed") from None
    if _SHELL_WORDS.intersection(words):
        raise ValueError("it is not run by a shell. Give one program and its arguments")
    return words


def _parameters(section: object) -> object:
    if not isinstance(section, dict):
        raise ValueError("write [parameters] on a line of its own, and then lines such as w = 0.3")
    if misplaced := section.keys() & {"command", "entry"}:
        raise ValueError(f"move {min(misplaced)} above the line [parameters]")
    as_json(section)
    return section


_TEXT = expected("some text in quotes", core_schema.str_schema(pattern=r"\S"))
_PROGRAM = core_schema.str_schema(pattern=r"^[^\x00]+$")
_ARGUMENT = core_schema.str_schema(pattern=r"^[^\x00]*$")
_COMMAND = expected(
    'a program and its arguments, such as ["node", "bot.js"]',
    core_schema.tuple_schema([_PROGRAM, _ARGUMENT], variadic_item_index=1),
)
_SCHEMAS = {
    "command": core_schema.chain_schema([parsed(_words), _COMMAND]),
    "entry": _TEXT,
    "class": _TEXT,
    "parameters": parsed(_parameters),
    "name": _TEXT,
}
