"""The JSON values in a file, one at a time, however an editor or a shell has saved it."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from conquian_arena.errors import ArenaError

LONGEST = 16 << 20  # characters of one value

# What may stand between games: a list's punctuation, the byte order marks and Ctrl-Z that joining
# files leaves, comment lines, and Markdown's code fences.
_GAP = re.compile(r"(?:[\s,\[\]\ufeff\x1a]+|(?:#|//|```).*)*+")
_UNCLOSED_STRING = re.compile(r'"(?:[^"\\]|\\.)*+\\?')
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b")  # how zip and gzip files start
_DECODER = json.JSONDecoder()


class BadFile(ArenaError):
    """Something is wrong at a line of a file of games."""

    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(
            f"{path}, line {line}: {problem}\n"
            "Correct that, or make the file again with `conquian export`."
        )


def values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value, with the line that it starts on. A list of values counts as its items."""
    try:
        with open(path, "rb") as raw:
            head = raw.peek(4)[:4]
            if head.startswith(_ARCHIVES):
                raise ArenaError(f"{path} is an archive. Unpack it, and name the file inside.")
            text = io.TextIOWrapper(raw, json.detect_encoding(head), errors="replace")
            yield from _split(path, text)
    except OSError as error:
        raise ArenaError(
            f"Cannot read {path}: {error.strerror}. Name a file made by `conquian export`."
        ) from None


def _split(path: Path, file: TextIO) -> Iterator[tuple[int, Any]]:
    text, at, line = "", 0, 1  # `at` is the next place to read in `text`, and `line` its line
    while True:
        gap = _GAP.match(text, at)
        assert gap is not None
        at, line = gap.end(), line + gap[0].count("\n")
        try:
            value, end = _DECODER.raw_decode(text, at) if at < len(text) else (None, at)
        except json.JSONDecodeError as error:
            # `text` holds whole lines and no token spans two. So reading more can only cure
            # an error at its very end.
            if error.pos < len(text) and len(text) - at <= LONGEST:
                raise _not_json(path, line, at, error) from None
            end = at
        except (ValueError, RecursionError):
            raise BadFile(path, line, "a number is too long, or lists nest too deep.") from None
        if end > at:
            yield line, value
            at, line = end, line + text.count("\n", at, end)
            continue
        text, at = text[at:], 0
        if len(text) > LONGEST:
            raise BadFile(path, line, f"a game is longer than the limit of {LONGEST >> 20} MiB.")
        # Read as much again, or a game of many lines would be parsed once for every line.
        more = file.read(len(text)) + file.readline(LONGEST + 1)
        if not more and text:
            raise BadFile(path, line, "the file ends in the middle of this game.")
        if not more:
            return
        text += more


def _not_json(path: Path, line: int, start: int, error: json.JSONDecodeError) -> BadFile:
    text, at = error.doc, error.pos
    if text[start] != "{":
        return BadFile(path, line, f"{text[start : start + 30]!r} is not the start of a game.")
    if (
        text.startswith("\n", at)
        or text[at - 1 : at + 1] == "\n{"
        or _UNCLOSED_STRING.fullmatch(text, at)
    ):
        return BadFile(path, line + text.count("\n", start, at - 1), "the game is cut short.")
    return BadFile(
        path,
        line + text.count("\n", start, at),
        f"this is not JSON at column {error.colno}, near {text[at : at + 20]!r}.",
    )
