"""The look that the tables of results share, and the words under them."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from conquian_arena.ranking.results import Record
from conquian_arena.ranking.score import Score
from conquian_arena.records.bots import Entrant
from conquian_arena.terminal.console import plain, print_csv

RECORD_FIELDS = ("games", "wins", "draws", "losses", "forfeits")
RECORD_HEADINGS = ("Games", "Wins", "Draws", "Losses", "Forfeits")
_SHORTEST_NAME = 10

Cell = str | Text


class Name(Text):
    """A bot's name in a table. It gives way when the table is too wide, and its marks stay."""

    def __init__(self, bot: Entrant, *, marks: str = "") -> None:
        version = f" v{bot.version}" if bot.version > 1 or not bot.current else ""
        super().__init__(plain(bot.name))
        self.name, self.marks = plain(bot.name), version + marks
        self.append(self.marks, "dim")

    def within(self, width: int) -> Text:
        return Text.assemble(shorten(self.name, width - cell_len(self.marks)), (self.marks, "dim"))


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


def print_table(
    console: Console,
    headings: Sequence[str],
    rows: Sequence[Sequence[Cell]],
    *,
    left: Iterable[int] = (),
) -> None:
    """Print a table with every number whole. The columns in `left` are aligned to the left."""
    widths = [
        max(cell_len(str(cell)) for cell in column) for column in zip(headings, *rows, strict=True)
    ]
    named = next((i for i, cell in enumerate(rows[0]) if isinstance(cell, Name)), None)
    roomy = sum(widths) + 2 * (len(widths) - 1) <= console.width
    excess = sum(widths) + len(widths) - 1 - console.width
    if named is not None and excess > 0:
        widths[named] = max(widths[named] - excess, min(widths[named], _SHORTEST_NAME))

    table = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        padding=(0, int(roomy), 0, 0),
        header_style="bold",
        border_style="dim",
        width=sum(widths) + (1 + roomy) * (len(widths) - 1),
    )
    lefts = {named, *left}
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="left" if index in lefts else "right", no_wrap=True)
    for row in rows:
        cells = zip(row, widths, strict=True)
        table.add_row(*(c.within(width) if isinstance(c, Name) else c for c, width in cells))
    console.print(table, crop=False)


def print_title(console: Console, title: str, *facts: object) -> None:
    details = "".join(f" · {fact}" for fact in facts)
    console.print(Text.assemble((plain(title), "bold"), plain(details)), end="\n\n")


def print_facts(console: Console, facts: Iterable[tuple[str, Cell]]) -> None:
    """Print a value to a line, each beside its name."""
    for name, value in facts:
        text = value if isinstance(value, Text) else plain(value)
        console.print(Text.assemble((f"{name:10}", "dim"), text))


def print_notes(console: Console, notes: Iterable[Cell]) -> None:
    """Print sentences under a table. They may quote names and messages from bots."""
    for index, note in enumerate(notes):
        if index == 0:
            console.print()
        style = note.style if isinstance(note, Text) else ""
        for line in Text(plain(str(note)), style).wrap(console, console.width):
            line.rstrip()
            console.print(line)


def print_rows(fields: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Print JSON objects as CSV."""
    print_csv(fields, ([row[field] for field in fields] for row in rows))


def caveats(sandboxes: Mapping[str, int], predictable: bool) -> list[Cell]:
    """The reasons why results might not be fair."""
    notes: list[Cell] = []
    if unsandboxed := sandboxes.get("none", 0):
        ran = f"{count(unsandboxed, 'game')} ran with --sandbox none"
        notes.append(Text(f"Unsandboxed: {ran}, so a bot could have cheated.", "yellow"))
    if predictable:
        notes.append(Text("Predictable deals: whoever knows the --seed knows the cards.", "dim"))
    return notes


def caveat_fields(sandboxes: Mapping[str, int], predictable: bool) -> dict[str, object]:
    return {
        "sandboxes": dict(sorted(sandboxes.items())),
        "unsandboxed_games": sandboxes.get("none", 0),
        "predictable": predictable,
    }


def suspensions(bots: Iterable[Entrant]) -> list[Cell]:
    return [
        Text(f"{label(bot)} is suspended: {bot.suspension}", "red")
        for bot in bots
        if bot.suspension is not None
    ]


def label(bot: Entrant) -> str:
    return str(Name(bot))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def record_cells(record: Record) -> list[Cell]:
    played = [f"{n:,}" for n in (record.games, record.wins, record.draws, record.losses)]
    return [*played, Text(f"{record.forfeits:,}", "red" if record.forfeits else "dim")]


def record_words(record: Record) -> str:
    return f"{record.games:,}: {record.wins:,} won, {record.draws:,} drawn, {record.losses:,} lost"


def record_fields(record: Record) -> dict[str, object]:
    return {field: getattr(record, field) for field in RECORD_FIELDS}


def score_fields(score: Score | None) -> dict[str, object]:
    return {
        "score": score and round(score.value, 6),
        "score_low": score and round(score.low, 6),
        "score_high": score and round(score.high, 6),
        "clear": score is not None and score.clear,
    }


def marked(text: str, score: Score) -> Text:
    """`text`, then + or - if the score is clearly above or below even."""
    if not score.clear:
        return Text(f"{text} ")
    return Text(f"{text}+", "green") if score.value > 0.5 else Text(f"{text}-", "red")
