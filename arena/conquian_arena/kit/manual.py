"""The manual's pages for bots' authors, turned from Markdown into HTML."""

import re
from collections.abc import Container
from functools import cache
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from conquian_arena.installing import carried_files


class ManualPage(NamedTuple):
    title: str
    html: str


@cache
def manual() -> dict[str, ManualPage]:
    """The pages of docs/ that the package carries, by their names with no suffix."""
    sources = {
        PurePosixPath(name).stem: path
        for name, path in carried_files().items()
        if name.startswith("docs/")
    }
    return {name: _page(path.read_text("utf-8"), sources) for name, path in sources.items()}


def _page(text: str, pages: Container[str]) -> ManualPage:
    markdown = MarkdownIt("js-default")  # it has tables, and lets no HTML through
    tokens = markdown.parse(text)
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", _anchor(following.content))
        elif token.type == "table_open":
            token.attrSet("tabindex", "0")  # so that the keys can scroll a wide one
        _relink(token.children or [], pages)
    title = tokens[1].content
    return ManualPage(title, markdown.renderer.render(tokens, markdown.options, {}))


def _anchor(heading: str) -> str:
    """The id that GitHub gives a heading, which is what the pages' links use."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _relink(tokens: list[Token], pages: Container[str]) -> None:
    """Point links at the kit's pages. A link to what the kit lacks is left as its text."""
    is_lacking = False
    for token in tokens:
        if token.type == "link_open":
            address = _address(str(token.attrs["href"]), pages)
            token.attrSet("href", address or "")
            is_lacking = address is None
        if token.type in ("link_open", "link_close"):
            token.hidden = is_lacking


def _address(link: str, pages: Container[str]) -> str | None:
    if link.startswith("#"):
        return link
    file, mark, anchor = link.partition("#")
    if file == "../README.md":  # for how to install
        return "../index.html"
    name = file.removesuffix(".md")
    return f"{name}.html{mark}{anchor}" if name in pages else None
