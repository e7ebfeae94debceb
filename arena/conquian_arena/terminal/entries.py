"""The report of `submit`: a line for each entry."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from conquian_arena.league.submissions import Entry, Submissions
from conquian_arena.terminal.console import note, out, plain, print_csv, print_json

_STYLES = {
    **dict.fromkeys(("accepted", "new", "updated"), "green"),
    "unchanged": "dim",
    **dict.fromkeys(("late", "missing"), "yellow"),
    **dict.fromkeys(("refused", "unmatched"), "bold red"),
}
_INDENT = " " * 11


def show_submissions(submitted: Submissions, format: str) -> None:
    """Print what was submitted. In a table each entry is already shown, so only count them."""
    if format == "json":
        print_json(submitted.to_dict())
    elif format == "csv":
        print_csv(Entry._fields, [list(row.values()) for row in submitted.rows()])
    statuses = Counter[str](entry.status for entry in submitted.entries)
    if statuses.total() > 1:
        note(", ".join(f"{statuses[s]} {s}" for s in _STYLES if statuses[s]) + ".")


def show_entry(entry: Entry) -> None:
    if entry.status == "refused":
        subject = Text.assemble((plain(entry.path), "bold"), ": ")
    else:
        source = "" if entry.path == entry.name else f"  from {plain(entry.path)}"
        subject = Text.assemble((plain(entry.name), "bold"), f" v{entry.version}", (source, "dim"))
    print_outcome(entry.status, subject, entry.notes, below=entry.status != "refused")


def print_outcome(status: str, subject: Text, notes: Sequence[str], *, below: bool) -> None:
    """Print a status and its subject. The notes start `below` the subject, or beside it."""
    line = Text.assemble((status.ljust(len(_INDENT)), _STYLES[status]), subject)
    text = "\n".join(["", *notes] if below else notes)
    # Indented, so that no text of a bot's can pass for a line of the report.
    line.append(plain(text, lines=True).replace("\n", "\n" + _INDENT))
    out().print(line, soft_wrap=True)
