"""Prints any result, as a table, as JSON or as CSV."""

from conquian_arena.reports.base import Tabular
from conquian_arena.terminal.console import out, print_csv, print_json
from conquian_arena.terminal.tables import print_display


def show_result(result: Tabular, format: str) -> None:
    if format == "json":
        print_json(result.to_dict())
    elif format == "csv":
        print_csv(result.columns(), (list(row.values()) for row in result.rows()))
    else:
        print_display(out(), result.display())
