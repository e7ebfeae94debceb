"""The report of `submit`: a line for each entry."""

from collections import Counter
from collections.abc import Iterable

from rich.text import Text

from conquian_arena.league.submitting import Entry
from conquian_arena.terminal.console import note, out, plain, print_csv, print_json

_STYLES = {"accepted": "green", "unchanged": "dim", "refused": "bold red"}
_INDENT = " " * 11


def show_entries(entries: Iterable[Entry], format: str) -> Counter[str]:
    """Print each entry as soon as it is judged, and count them by status."""
    judged = []
    for entry in entries:
        judged.append(entry)
        if format == "table":
            _print(entry)
    if format == "json":
        print_json({"entries": [entry._asdict() for entry in judged]})
    elif format == "csv":
        print_csv(Entry._fields, [(*entry[:-1], " ".join(entry.notes)) for entry in judged])
    statuses = Counter[str](entry.status for entry in judged)
    if len(judged) > 1:
        note(", ".join(f"{statuses[s]} {s}" for s in _STYLES if statuses[s]) + ".")
    return statuses


def _print(entry: Entry) -> None:
    status = (entry.status.ljust(len(_INDENT)), _STYLES[entry.status])
    if entry.status == "refused":
        line = Text.assemble(status, (plain(entry.path), "bold"), ": ")
    else:
        source = "" if entry.path == entry.name else f"  from {plain(entry.path)}"
        line = Text.assemble(
            status, (plain(entry.name), "bold"), f" v{entry.version}", (source, "dim")
        )
        line.append("\n" + _INDENT if entry.notes else "")
    # Indented, so that no text of a bot's can pass for a line of the report.
    line.append(plain("\n".join(entry.notes), lines=True).replace("\n", "\n" + _INDENT))
    out().print(line, soft_wrap=True)
