"""Pairs of bots that are worth reading side by side, and bots that are still their starter."""

from dataclasses import dataclass
from typing import Literal

from conquian_arena.reports.base import Row, Tabular
from conquian_arena.reports.display import Cell, Display, Grid, Name, Styled
from conquian_arena.reports.words import count

_MOST_DETAILED = 20  # pairs
_CAUTION = (
    "This is evidence to read, and no verdict. Working together, a shared source, or one "
    "obvious idea can each explain it."
)
_LEGEND = (
    "Code: the share of one bot's own code that the other has too, whatever its names and "
    "comments. Moves: how often they choose alike in the same positions. Field: how often they "
    "agree with the other bots."
)


@dataclass(frozen=True)
class Passage:
    files: list[str]  # one in each bot
    lines: list[list[int]]  # the first and the last, in each

    def __str__(self) -> str:
        places = zip(self.files, self.lines, strict=True)
        return " and ".join(f"{file}:{first}-{last}" for file, (first, last) in places)


@dataclass(frozen=True)
class SimilarPair:
    bots: list[str]
    share: float  # of one bot's own code that is also in the other's
    names: list[str]  # of their entrants
    evidence: list[str]  # "code", "moves" or both
    same_moves: float | None  # None if either answered too few positions
    field_moves: float | None  # the same share, typically, between them and other bots
    positions: int
    passages: list[Passage]  # the longest few
    folders: list[str]  # their snapshots
    versions: list[int]  # whose code was compared
    earlier: list[bool]  # for each, whether that is an earlier version than the graded one

    def labels(self) -> list[str]:
        sides = zip(self.names, self.versions, self.earlier, strict=True)
        return [f"{name}, earlier v{number}" if old else name for name, number, old in sides]


@dataclass(frozen=True)
class Unchanged:
    bot: str
    name: str
    starter: str
    # moves: its code differs, but its choices do not. import: it uses the example's code.
    evidence: Literal["code", "moves", "import"]


@dataclass(frozen=True, repr=False)
class Similarity(Tabular):
    pairs: list[SimilarPair]  # the strongest evidence first
    unchanged: list[Unchanged]
    compared: int  # bots

    def rows(self) -> list[Row]:
        """A row for each pair."""
        return [
            dict(zip(self.columns(), (
                *pair.names, *pair.bots, " and ".join(pair.evidence), pair.share, pair.same_moves,
                pair.field_moves, "; ".join(map(str, pair.passages)), *pair.folders,
                *pair.versions,
            ), strict=True))
            for pair in self.pairs
        ]  # fmt: skip

    def columns(self) -> list[str]:
        figures = ["evidence", "share", "same_moves", "field_moves", "passages"]
        places = ["folder_0", "folder_1", "version_0", "version_1"]
        return ["name_0", "name_1", "bot_0", "bot_1", *figures, *places]

    def display(self) -> Display:
        grids, notes = [], list[Cell]()
        if self.pairs:
            rows = [_cells(number, pair) for number, pair in enumerate(self.pairs, 1)]
            grids.append(Grid(("#", "Entrant", "Entrant", "Code", "Moves", "Field"), rows, (1, 2)))
            notes += [Styled(_LEGEND, "dim"), _CAUTION]
        else:
            notes.append("No two bots share much code, or choose unusually alike.")
        if self.unchanged:
            verbs = {"code": "Is", "moves": "Plays just like", "import": "Imports"}
            rows = [[Name(u.name), f"{verbs[u.evidence]} {u.starter}"] for u in self.unchanged]
            grids.append(Grid(("Entrant", "Supplied code"), rows, left=(0, 1)))
        return Display("Similar bots", [count(self.compared, "bot")], grids=grids, notes=notes)


def where_to_read(similarity: Similarity) -> list[str]:
    """Lines for a terminal, which must not wrap them."""
    lines = []
    for number, pair in enumerate(similarity.pairs[:_MOST_DETAILED], 1):
        lines += ["", f"{number}. {' and '.join(pair.labels())}"]
        lines += [f"   {text}" for text in (*pair.folders, *pair.passages)]
    if len(similarity.pairs) > _MOST_DETAILED:
        lines += ["", "--format csv has the places for the other pairs too."]
    return lines


def _cells(number: int, pair: SimilarPair) -> list[Cell]:
    def share(value: float | None, sign: str) -> Cell:
        text = "" if value is None else f"{value:.0%}"
        return Styled(text, "bold" if sign in pair.evidence else "dim")

    shares = share(pair.share, "code"), share(pair.same_moves, "moves"), share(pair.field_moves, "")
    return [str(number), *map(Name, pair.labels()), *shares]
