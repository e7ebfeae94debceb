"""What a result shows to a reader. The terminal, `repr` and a notebook each draw it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Style = Literal["", "bold", "dim", "red", "green", "yellow"]


class Styled(NamedTuple):
    """`text` in a style, and then `rest` in none.

    In a note, `rest` is for any command to type. Pages leave it out.
    """

    text: str
    style: Style = ""
    rest: str = ""

    def __str__(self) -> str:
        return self.text + self.rest


class Name(NamedTuple):
    """Text that may be shortened when a grid is too wide. Its `marks` stay whole."""

    text: str
    marks: str = ""
    style: Style = ""

    def __str__(self) -> str:
        return self.text + self.marks


Cell = str | Styled | Name


class Grid(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    left: Collection[int] = ()  # the columns that are aligned to the left


@dataclass(frozen=True)
class Display:
    """Its text may come from users and bots, so whatever draws it must escape it."""

    title: str = ""
    details: Sequence[object] = ()  # beside the title
    facts: Sequence[tuple[str, Cell]] = ()
    grids: Sequence[Grid] = ()
    notes: Sequence[Cell] = ()
