"""A flat TOML file that people edit by hand, and errors that point into it."""

import codecs
import re
import tomllib
from collections.abc import Sequence

from conquian_arena.errors import ArenaError, did_you_mean

MAX_BYTES = 1 << 16

_KEY = re.compile(r"""\s*\[*\s*["']?([^=.\]"'#]+)""")
_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_ASSIGNMENT = re.compile(r"([\w-]+)\s*[=:][=\s]*([^#]*)")
_QUOTES = "\"'“”‘’„«»"


def decode(data: bytes) -> str:
    """The text of a file from any common editor, with its line ends as they were."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    if b"\0" in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def tidy(text: str) -> str:
    """`text` without the line ends and pasted blanks that TOML does not allow."""
    text = re.sub(r"\r\r\n|\r\n?", "\n", text).rstrip("\x1a")
    return re.sub("[\ufeff\u200b]", "", re.sub("[\xa0\u202f]", " ", text))


class TomlFile:
    """The values of one file, by key. Keys are read in any letter case, with - or _."""

    def __init__(self, label: str, data: bytes, keys: Sequence[str]) -> None:
        if len(data) > MAX_BYTES:
            raise ArenaError(
                f"{label} is over {MAX_BYTES >> 10} KiB, too long for a settings file."
            )
        self._label = label
        text = tidy(decode(data))
        self._lines = text.split("\n")
        self.values: dict[str, object] = {}
        self.spelling: dict[str, str] = {}
        for written, value in self._parse(text).items():
            key = re.sub("[- ]", "_", written.casefold())
            if key in self.values:
                raise self._error(self._line_of(written), f"{key} is set twice. Keep one.")
            self.spelling[key] = written
            if isinstance(value, dict):
                raise self.error(key, "this file has no sections. Write only key = value lines.")
            if key not in keys:
                hint = f"{did_you_mean(key, keys)} The settings are {', '.join(keys)}."
                raise self.error(key, f'there is no setting "{written[:40]}".{hint}')
            self.values[key] = value

    def error(self, key: str, problem: str) -> ArenaError:
        """An error that names the line on which `key` is set."""
        return self._error(self._line_of(self.spelling[key]), problem)

    def _error(self, line: int | None, problem: str) -> ArenaError:
        place = f"{self._label}, line {line}" if line else self._label
        return ArenaError(f"{place}: {problem}")

    def _line_of(self, written: str) -> int | None:
        for number, line in enumerate(self._lines, 1):
            if (found := _KEY.match(line)) and found[1].strip() == written:
                return number
        return None

    def _parse(self, text: str) -> dict[str, object]:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            place = _PLACE.search(str(error))
            number = int(place[1]) if place and place[1] else text.rstrip().count("\n") + 1
            reason = _PLACE.sub("", str(error))
            raise self._error(number, _advice(self._lines[number - 1].strip(), reason)) from None
        except (RecursionError, ValueError):
            raise self._error(None, "a value is too long or too deeply nested.") from None


def _advice(line: str, reason: str) -> str:
    found = _ASSIGNMENT.match(line)
    if found and "overwrite" in reason:
        return f"{found[1]} is set twice. Keep one."
    problem = f"cannot read `{line[:80]}` ({reason[:1].lower()}{reason[1:]})."
    value = found[2].strip().strip(_QUOTES) if found else ""
    if not found or not value or len(value) > 60 or set(value) & set('[]"\\'):
        return f'{problem} Write each setting as key = 1 or key = "text", and comments after #.'
    if re.fullmatch(r"[\d,. ]+", value) and set(value) & set(", "):
        return f"{problem} Write numbers like 1000 or 0.5, with no commas or spaces."
    if not re.fullmatch(r"(0|[1-9]\d*)(\.\d+)?", value):
        value = f'"{value}"'
    return f"{problem} Write it as: {found[1]} = {value}"
