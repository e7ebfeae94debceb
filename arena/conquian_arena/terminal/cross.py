"""The head-to-head grid."""

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from conquian_arena.reports.display import Grid
from conquian_arena.reports.head_to_head import HeadToHead, matrix
from conquian_arena.reports.standings import name_of
from conquian_arena.terminal.console import out, print_csv
from conquian_arena.terminal.results import show_result
from conquian_arena.terminal.tables import print_display, text_of

_LONGEST_NAME = 16
_CELL = 4  # a space, two digits and a mark


def show_cross(results: HeadToHead, format: str) -> None:
    """As CSV it is the grid of scores."""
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
    """A grid too wide for the terminal is cut into equal panels, each with all the rows."""
    bots = len(grid.rows)
    digits = len(str(bots))
    longest = max(cell_len(text_of(row[1]).plain) for row in grid.rows)
    spare = console.width - digits - 1 - _CELL * bots
    width = min(longest, max(spare, _LONGEST_NAME))
    heads = [Text.assemble(f"{row[0]!s:>{digits}} ", text_of(row[1], width)) for row in grid.rows]
    panels = -(-bots // max((console.width - digits - 1 - width) // _CELL, 1))
    across = -(-bots // panels)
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
