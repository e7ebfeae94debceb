"""A bot's source as tokens that survive new names, comments and layout."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Name, Number, String, is_token_subtype

import conquian
from conquian_arena.intake.contents import NODE_MODULES
from conquian_arena.intake.entry import is_test_or_example

_LANGUAGES = {
    ".py": "python",
    ".js": "javascript",
    ".mjs": "javascript",
    ".ts": "typescript",
    ".java": "java",
    ".kt": "kotlin",
    ".c": "c",
    ".cpp": "cpp",
    ".cc": "cpp",
    ".h": "cpp",
    ".rs": "rust",
    ".go": "go",
    ".cs": "csharp",
    ".rb": "ruby",
    ".hs": "haskell",
}
_MOST_BYTES = 300_000  # of one bot's source; more is a table or a library
_LONGEST_LINE = 1000  # a longer one is generated, and some lexers take quadratic time over it
# These keep their names, since few would call a variable so.
_FUNCTIONS = {"abs", "any", "enumerate", "len", "max", "min", "range", "sorted", "sum", "zip"}


class Token(NamedTuple):
    kind: str  # its text; but one word for all of the author's names, and for all literals
    text: str
    line: int


def read_tokens(root: Path, entry: str = "") -> dict[str, list[Token]]:
    """By file. The `entry` is read first, and tests are left out."""
    paths = {path.relative_to(root).as_posix(): path for path in root.rglob("*")}
    files, left = {}, _MOST_BYTES
    for name in sorted(paths, key=lambda name: (name != entry, name.count("/"), name)):
        path, parts = paths[name], name.split("/")
        is_own = name == entry or not (is_test_or_example(name) or NODE_MODULES in parts)
        is_generated = ".pb." in name or "_pb2" in name  # by protoc
        if (
            is_own
            and not is_generated
            and path.suffix in _LANGUAGES
            and path.is_file()
            and path.stat().st_size <= left
        ):
            data = path.read_bytes()
            left -= len(data)
            lines = [line[:_LONGEST_LINE] for line in data.splitlines()]
            text = b"\n".join(lines).decode("utf-8-sig", errors="replace")
            files[name] = list(_tokens(text, _lexer(_LANGUAGES[path.suffix])))
    return files


def exact_form(tokens: list[Token]) -> tuple[object, ...]:
    """Equal for two files only if one is the other with its names changed throughout."""
    numbers: dict[str, int] = {}
    return tuple(
        numbers.setdefault(token.text, len(numbers)) if token.kind == "name" else token.text
        for token in tokens
    )


def _tokens(source: str, lexer: Lexer) -> Iterator[Token]:
    line, before = 1, [Token("", "", 0)] * 2
    for type, text in lexer.get_tokens(source):
        kind = text.strip()
        if is_token_subtype(type, Comment) or is_token_subtype(type, String.Doc):
            kind = ""
        elif is_token_subtype(type, String):
            kind = "" if before[-1].kind == "text" else "text"  # a lexer splits a string up
        elif is_token_subtype(type, Number):
            kind = "number"
        elif is_token_subtype(type, Name):
            is_member = before[-1].text == "." and before[-2].text not in ("self", "this")
            kind = text if text in (_members() if is_member else _FUNCTIONS) else "name"
        if kind:
            before = [before[-1], Token(kind, text, line)]
            yield before[-1]
        line += text.count("\n")


@cache
def _members() -> frozenset[str]:
    """The attributes of the SDK's classes and of Python's, which a copier cannot rename."""
    classes = [getattr(conquian, name) for name in conquian.__all__]
    classes += [list, dict, set, str]
    return frozenset(name for each in classes for name in dir(each))


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False)
