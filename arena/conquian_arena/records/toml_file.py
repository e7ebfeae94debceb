"""A flat TOML file that people edit by hand, and errors that name a line of it."""

import re
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from typing import Any

import tomli  # tomllib gives an error's line only inside its message
from pydantic_core import CoreSchema, SchemaValidator

from conquian_arena.errors import ArenaError, did_you_mean
from conquian_arena.records.schemas import Invalid, validate

MAX_BYTES = 1 << 16

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_KEY = re.compile(r"""\s*\[*\s*["']?([^=.\]"'#]+)""")
_ASSIGNMENT = re.compile(r"([\w-]{1,40})\s*[=:][=\s]*([^#]*)")
# The parser's time and memory grow with the square of the number of parts in a key like a.b.c.
_LONG_DOTTED_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}"""
)
_QUOTES = "\"'“”‘’„«»"
_NO_SECTIONS = "this file has no sections or dotted keys. Write only key = value lines."


def decode(data: bytes) -> str:
    """The text of a file from any common editor, with its line ends as they were."""
    import chardet

    encoding = chardet.detect(data, include_encodings=_ENCODINGS)["encoding"]
    return data.decode(encoding or "cp1252", errors="replace")


def tidy(text: str) -> str:
    """`text` without the line ends and invisible characters that TOML does not allow."""
    text = re.sub(r"\r\r\n|\r\n?", "\n", text).rstrip("\x1a")
    return re.sub("[\ufeff\u200b]", "", re.sub("[\xa0\u202f]", " ", text))


def parse_document(label: str, text: str) -> dict[str, Any]:
    """Any TOML at all, for a file that is mostly meant for other programs."""
    try:
        if not _LONG_DOTTED_KEY.search(text):
            return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise ArenaError(f"{label}, line {error.lineno}: {error.msg[:80]}.") from None
    except (RecursionError, ValueError):
        pass
    raise ArenaError(f"{label}: a value is too long or too deeply nested.")


class TomlFile:
    """The checked values of one file. Keys are read in any letter case, with - or _."""

    def __init__(
        self,
        label: str,
        data: bytes,
        schemas: Mapping[str, CoreSchema],
        is_harmless: Callable[[str, object], bool] = lambda key, value: False,
        sections: Container[str] = (),
    ) -> None:
        """A key that has no schema is an error, unless it `is_harmless`.

        Only the keys in `sections` may hold tables.
        """
        if len(data) > MAX_BYTES:
            raise ArenaError(
                f"{label} is over {MAX_BYTES >> 10} KiB, too long for a settings file."
            )
        self._label = label
        original = decode(data)
        self._line_end = "\r\n" if "\r\n" in original else "\n"
        self._text = text = tidy(original)
        self._lines = text.split("\n")
        self.values: dict[str, Any] = {}  # only the keys that are set, in the file's order
        self.spelling: dict[str, str] = {}  # how the file writes each key
        self.ignored: list[str] = []
        for written, value in self._parse(text).items():
            key = re.sub("[- ]", "_", written.casefold())
            if key not in schemas and is_harmless(key, value):
                self.ignored.append(written[:40])
                continue
            if key in self.values:
                raise self._error(self._line_of(written), f"{key} is set twice. Keep one.")
            self.spelling[key] = written
            if isinstance(value, dict) and key not in sections:
                raise self.error(key, _NO_SECTIONS)
            if key not in schemas:
                hint = f"{did_you_mean(key, schemas)} The settings are {', '.join(schemas)}."
                raise self.error(key, f'there is no setting "{written[:40]}".{hint}')
            try:
                self.values[key] = validate(SchemaValidator(schemas[key]), value)
            except Invalid as invalid:
                raise self.error(key, invalid.sentence(key)) from None

    def edited(self, key: str, number: int | None) -> str:
        """The file's text with `key` set to `number`, or taken out for None. Comments stay."""
        written = self.spelling.get(key, key)
        setting = rf"""(?m)^([ \t]*["']?{re.escape(written)}["']?[ \t]*=[ \t]*)[^#\n]*[^#\s]"""
        if number is None:
            text = re.sub(rf"{setting}.*\n?", "", self._text)
        elif key in self.values:
            text = re.sub(setting, rf"\g<1>{number}", self._text)
        else:
            line = f"{key} = {number}"
            text, uncommented = re.subn(rf"(?m)^# {key} = \d+$", line, self._text, count=1)
            if not uncommented:
                text = f"{text.rstrip()}\n{line}\n".lstrip()
        # The patterns know nothing of text that spans lines, so the parser has the last word.
        with suppress(tomli.TOMLDecodeError):
            before, after = tomli.loads(self._text), tomli.loads(text)
            before.pop(written, None)
            if after.pop(written, None) == number and after == before:
                return text.replace("\n", self._line_end)
        raise self._error(None, f"cannot change {key}. Write each setting on one line.")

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
        if dotted := _LONG_DOTTED_KEY.search(text):
            raise self._error(text.count("\n", 0, dotted.start()) + 1, _NO_SECTIONS)
        try:
            return tomli.loads(text)
        except tomli.TOMLDecodeError as error:
            number = min(error.lineno, text.rstrip().count("\n") + 1)
            raise self._error(number, self._syntax_problem(number, error.msg)) from None
        except (RecursionError, ValueError):
            raise self._error(None, "a value is too long or too deeply nested.") from None

    def _syntax_problem(self, number: int, reason: str) -> str:
        """What is wrong with a line that is not TOML, and the likeliest correction."""
        line = self._lines[number - 1].strip()
        found = _ASSIGNMENT.match(line)
        if found and (self._line_of(found[1]) or number) < number:
            return f"{found[1]} is set twice. Keep one."
        problem = f"cannot read `{line[:80]}` ({reason[:1].lower()}{reason[1:80]})."
        value = found[2].strip().strip(_QUOTES) if found else ""
        if not found or not value or len(value) > 60 or set(value) & set('[]"\\'):
            return f'{problem} Write each setting as key = 1 or key = "text", and comments after #.'
        if re.fullmatch(r"[\d,. ]+", value) and set(value) & set(", "):
            return f"{problem} Write numbers like 1000 or 0.5, with no commas or spaces."
        if not re.fullmatch(r"(0|[1-9]\d*)(\.\d+)?", value):
            value = f'"{value}"'
        return f"{problem} Write it as: {found[1]} = {value}"
