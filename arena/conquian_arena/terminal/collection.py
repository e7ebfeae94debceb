"""The report of `collect`: a line for each entrant, as soon as it is known."""

from rich.text import Text

from conquian_arena.league.collecting import Collected
from conquian_arena.terminal.console import plain
from conquian_arena.terminal.entries import print_outcome


def show_collected(row: Collected) -> None:
    has_version = row.status in ("new", "updated", "unchanged", "late")
    subject = Text.assemble(
        (plain(row.name), "bold"),
        f" v{row.version}" * has_version,
        (" late" * (row.late and row.status != "late"), "yellow"),
        (f"  from {plain(row.hand_in)}" if row.hand_in else "", "dim"),
    )
    print_outcome(row.status, subject, row.notes, below=True)
