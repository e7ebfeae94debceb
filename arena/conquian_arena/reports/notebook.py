"""Draws a result for a Python prompt, as plain text, and for a notebook, as HTML."""

from collections.abc import Iterable, Iterator
from html import escape

from conquian_arena.reports.display import Cell, Display, Grid, Name, Style, Styled
from conquian_arena.reports.words import count, plain

MOST_ROWS = 40

# Middle tones, which read on light and dark themes.
_CSS: dict[Style, str] = {
    "": "",
    "bold": "font-weight:bold",
    "dim": "opacity:0.7",
    "red": "color:#e5484d",
    "green": "color:#2b9a4b",
    "yellow": "color:#b5790a",
}


def as_text(display: Display) -> str:
    parts = [
        [" · ".join(map(str, (display.title, *display.details)))] if display.title else [],
        [f"{name:10}{value}" for name, value in display.facts],
        *([*_grid_lines(grid), *_rows_left_out(grid)] for grid in display.grids),
        list(map(str, display.notes)),
    ]
    return "\n\n".join("\n".join(map(plain, lines)) for lines in parts if lines)


def as_html(display: Display) -> str:
    parts = []
    if display.title:
        details = "".join(f" · {_span(str(detail))}" for detail in display.details)
        parts.append(f"<div>{_span(display.title, 'bold')}{details}</div>")
    if display.facts:
        facts = [[Styled(name, "dim"), value] for name, value in display.facts]
        parts.append(_grid_html(Grid((), facts, left=(0, 1))))
    parts += map(_grid_html, display.grids)
    parts += (f"<div>{_cell_html(note)}</div>" for note in display.notes)
    return "".join(parts)


def _rows_left_out(grid: Grid) -> Iterator[str]:
    if len(grid.rows) > MOST_ROWS:
        yield f"… and {count(len(grid.rows) - MOST_ROWS, 'more row')}."


def _grid_lines(grid: Grid) -> Iterator[str]:
    rows = [[plain(str(cell)) for cell in row] for row in (grid.headings, *grid.rows[:MOST_ROWS])]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            text.ljust(widths[column]) if column in grid.left else text.rjust(widths[column])
            for column, text in enumerate(row)
        )
        yield "  ".join(cells).rstrip()


def _grid_html(grid: Grid) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        html = ""
        for column, cell in enumerate(cells):
            side = "left" if column in grid.left else "right"
            html += f'<{tag} style="text-align:{side};padding:2px 8px">{cell}</{tag}>'
        return f"<tr>{html}</tr>"

    head = f"<thead>{line('th', map(_span, grid.headings))}</thead>" if grid.headings else ""
    body = "".join(line("td", map(_cell_html, row)) for row in grid.rows[:MOST_ROWS])
    more = "".join(f"<div>{_span(text, 'dim')}</div>" for text in _rows_left_out(grid))
    style = "border-collapse:collapse;margin:6px 0;table-layout:auto;white-space:nowrap"
    return f'<table style="{style}">{head}<tbody>{body}</tbody></table>{more}'


def _cell_html(cell: Cell) -> str:
    if isinstance(cell, Name):
        return _span(cell.text, cell.style) + _span(cell.marks, "dim")
    if isinstance(cell, Styled):
        return _span(cell.text, cell.style) + _span(cell.rest)
    return _span(cell)


def _span(text: str, style: Style = "") -> str:
    """All text passes through here, and is escaped."""
    html = escape(plain(text))
    return f'<span style="{_CSS[style]}">{html}</span>' if html and style else html
