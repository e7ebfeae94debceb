"""Prints results: as a table, as JSON or as CSV."""

from math import ceil

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from conquian_arena.reports.base import Tabular
from conquian_arena.reports.display import Grid
from conquian_arena.reports.head_to_head import HeadToHead, matrix
from conquian_arena.reports.listing import GameList
from conquian_arena.reports.standings import name_of
from conquian_arena.reports.words import SHORT_ID
from conquian_arena.terminal.console import note, out, print_csv, print_json
from conquian_arena.terminal.tables import print_display, text_of

_LONGEST_NAME = 16
_CELL = 4  # a space, two digits and a mark


def show_result(result: Tabular, format: str) -> None:
    if format == "json":
        print_json(result.to_dict())
    elif format == "csv":
        print_csv(result.columns(), (list(row.values()) for row in result.rows()))
    else:
        print_display(out(), result.display())


def show_games(games: GameList, format: str, flag: str) -> None:
    """Print a list of games. `flag` is what `conquian replay` needs to find them."""
    show_result(games, format)
    readable = bool(games) and format == "table"
    if readable:
        print()
    if len(games) < games.total:
        note(f"These are the first {len(games):,} of {games.total:,}. --limit 0 lists them all.")
    if readable:
        note(f"See one:  conquian replay {games[0].id[:SHORT_ID]}{flag}")


def show_cross(results: HeadToHead, format: str) -> None:
    """Print the head-to-head grid. As CSV it has only the scores."""
    if format == "json":
        show_result(results, format)
    elif format == "csv":
        rows = [
            [str(name_of(bot)), *(row and row.score for row in by_rank)]
            for bot, by_rank in matrix(results)
        ]
        print_csv(["name", *(str(row[0]) for row in rows)], rows)
    else:
        print_display(out(), results.display(), print_grid=_print_panels)


def _print_panels(console: Console, grid: Grid) -> None:
    """Print a grid, in equal panels if it is too wide for the terminal. Each has all the rows."""
    bots = len(grid.rows)
    digits = len(str(bots))
    longest = max(cell_len(text_of(row[1]).plain) for row in grid.rows)
    spare = console.width - digits - 1 - _CELL * bots
    width = min(longest, max(spare, _LONGEST_NAME))
    heads = [Text.assemble(f"{row[0]!s:>{digits}} ", text_of(row[1], width)) for row in grid.rows]
    panels = ceil(bots / max((console.width - digits - 1 - width) // _CELL, 1))
    across = ceil(bots / panels)
    for start in range(0, bots, across):
        if start:
            console.print()
        _print_panel(console, grid, heads, slice(2 + start, 2 + start + across))


def _print_panel(console: Console, grid: Grid, heads: list[Text], columns: slice) -> None:
    indent = max(head.cell_len for head in heads)
    heading = " " * indent + "".join(rank.rjust(_CELL) for rank in grid.headings[columns])
    rule = "-" if console.options.ascii_only else "─"
    lines = [Text(heading, "bold"), Text(rule * len(heading), "dim")]
    for row, head in zip(grid.rows, heads, strict=True):
        line = Text.assemble(head, " " * (indent - head.cell_len))
        for cell in map(text_of, row[columns]):
            line += " " * (_CELL - cell.cell_len)
            line += cell
        lines.append(line)
    for line in lines:
        line.rstrip()
    console.print(Text("\n").join(lines), soft_wrap=True)
