"""Draws a result's title, facts, grids and notes."""

from collections.abc import Callable, Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from conquian_arena.reports.display import Cell, Display, Grid, Name, Styled
from conquian_arena.reports.words import plain

_SHORTEST_NAME = 7


def text_of(cell: Cell, width: int | None = None) -> Text:
    """Make a cell safe to print. A name is shortened to `width`."""
    if isinstance(cell, Name):
        name = plain(cell.text)
        if width is not None:
            name = shorten(name, max(width - cell_len(cell.marks), 3))
        return Text.assemble((name, cell.style), (cell.marks, "dim"))
    if isinstance(cell, Styled):
        return Text.assemble((plain(cell.text), cell.style), plain(cell.rest))
    return Text(plain(cell))


def shorten(text: str, width: int) -> str:
    """Cut out the middle, since the names in a class tend to differ at either end."""
    if cell_len(text) <= width:
        return text
    head, tail = text[:width], text[-width:]
    while tail and cell_len(tail) > (width - 1) // 2:
        tail = tail[1:]
    while head and cell_len(head) > width - 1 - cell_len(tail):
        head = head[:-1]
    return f"{head}…{tail}"


def print_table(console: Console, grid: Grid) -> None:
    """Print a grid with every number whole. Rich's `Table` takes a millisecond a row."""
    widths = _widths(grid, console.width)
    padding = 1 if sum(widths) + 2 * (len(widths) - 1) <= console.width else 0
    lines = box.SIMPLE_HEAD.substitute(console.options)
    divider = Text(" " * padding + lines.mid_vertical)

    def line(row: Sequence[Cell]) -> Text:
        cells = list(map(text_of, row, widths))
        for index, (cell, width) in enumerate(zip(cells, widths, strict=True)):
            cell.rstrip()
            cell.align("left" if index in grid.left else "right", width)
        return divider.join(cells)

    heading = line(grid.headings)
    heading.stylize("bold")
    padded = [*(width + padding for width in widths[:-1]), widths[-1]]
    rule = Text(lines.get_row(padded, "head", edge=False), "dim")
    console.print(Text("\n").join([heading, rule, *map(line, grid.rows)]), soft_wrap=True)


def _widths(grid: Grid, room: int) -> list[int]:
    """Choose the columns' widths. Names give way, the widest first, until the grid fits."""
    columns: list[Sequence[Cell]] = list(zip(grid.headings, *grid.rows, strict=True))
    widths = [max(text_of(cell).cell_len for cell in column) for column in columns]
    narrowest = [max(text_of(cell, _SHORTEST_NAME).cell_len for cell in c) for c in columns]
    for _ in range(sum(widths) + len(widths) - 1 - room):
        loose = [index for index, width in enumerate(widths) if width > narrowest[index]]
        if not loose:
            break
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def print_title(console: Console, title: str, *facts: object) -> None:
    details = "".join(f" · {fact}" for fact in facts)
    console.print(Text.assemble((plain(title), "bold"), plain(details)), end="\n\n")


def print_facts(console: Console, facts: Iterable[tuple[str, Cell]]) -> None:
    """Print a value to a line, each beside its name."""
    for name, value in facts:
        console.print(Text.assemble((f"{name:10}", "dim"), text_of(value)))


def print_notes(console: Console, notes: Iterable[Cell]) -> None:
    for note in notes:
        for line in text_of(note).wrap(console, console.width):
            line.rstrip()
            console.print(line)


def print_display(
    console: Console, display: Display, print_grid: Callable[[Console, Grid], None] = print_table
) -> None:
    if display.title:
        print_title(console, display.title, *display.details)
    print_facts(console, display.facts)
    for index, grid in enumerate(display.grids):
        if index or display.facts:
            console.print()
        print_grid(console, grid)
    if display.notes and (display.facts or display.grids):
        console.print()
    print_notes(console, display.notes)
