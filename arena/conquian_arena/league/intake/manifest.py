"""bot.toml, in which an author says how the bot starts and what it is called."""

import shlex
from dataclasses import dataclass

from conquian_arena.league import toml_file
from conquian_arena.league.intake.contents import MANIFEST, File
from conquian_arena.league.toml_file import TomlFile

_SHELL_WORDS = frozenset({"&&", "||", "|", ";", "&", "<", ">", ">>"})


@dataclass(frozen=True)
class Manifest:
    name: str | None = None
    entry: str | None = None
    command: tuple[str, ...] = ()


def read_manifest(source: File) -> Manifest:
    data = next(source.chunks()) if source.size > toml_file.MAX_BYTES else source.read()
    file = TomlFile(MANIFEST, data, ("command", "entry", "name"))
    if "command" in file.values and "entry" in file.values:
        raise file.error("entry", "give entry for a Python bot or command for another, not both.")
    return Manifest(_text(file, "name"), _text(file, "entry"), _command(file))


def _text(file: TomlFile, key: str) -> str | None:
    value = file.values.get(key)
    if value is None or (isinstance(value, str) and value.strip()):
        return value
    raise file.error(key, f"{key} must be some text in quotes.")


def _command(file: TomlFile) -> tuple[str, ...]:
    words = file.values.get("command")
    if words is None:
        return ()
    if isinstance(words, str):
        try:
            words = shlex.split(words)
        except ValueError:
            raise file.error("command", "command has a quote that is not closed.") from None
        if _SHELL_WORDS.intersection(words):
            raise file.error(
                "command", "command is not run by a shell. Give one program and its arguments."
            )
    if not isinstance(words, list) or not words or not words[0] or not all(map(_is_word, words)):
        raise file.error(
            "command", 'command must be a program and its arguments, such as ["node", "bot.js"].'
        )
    return tuple(words)


def _is_word(word: object) -> bool:
    return isinstance(word, str) and "\0" not in word
