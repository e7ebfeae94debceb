"""The cells and notes that several results share."""

from collections.abc import Iterator
from typing import Protocol

from conquian_arena.reports.display import Cell, Name, Styled
from conquian_arena.reports.words import count

COUNT_HEADINGS = ("Games", "Wins", "Draws", "Losses", "Forfeits")


class Counted(Protocol):
    @property
    def wins(self) -> int: ...
    @property
    def draws(self) -> int: ...
    @property
    def losses(self) -> int: ...
    @property
    def forfeits(self) -> int: ...


def count_cells(row: Counted) -> list[Cell]:
    played = row.wins, row.draws, row.losses
    forfeits = Styled(f"{row.forfeits:,}", "red" if row.forfeits else "dim")
    return [*(f"{games:,}" for games in (sum(played), *played)), forfeits]


def count_words(row: Counted) -> str:
    games = row.wins + row.draws + row.losses
    return f"{games:,}: {row.wins:,} won, {row.draws:,} drawn, {row.losses:,} lost"


def bot_name(name: str, version: int, current: bool = True, *, marks: str = "") -> Name:
    """A name, with its version unless the bot has only one."""
    return Name(name, (f" v{version}" if version > 1 or not current else "") + marks)


def suspension_notes(name: Cell, suspension: str | None) -> Iterator[Cell]:
    if suspension is not None:
        yield Styled(f"{name} is suspended: {suspension}", "red")


def fairness_notes(unsandboxed_games: int, predictable: bool) -> Iterator[Cell]:
    """The reasons why results might not be fair."""
    if unsandboxed_games:
        ran = f"{count(unsandboxed_games, 'game')} ran with no sandbox"
        yield Styled(f"Unsandboxed: {ran}, so a bot could have cheated.", "yellow")
    if predictable:
        yield Styled("Predictable deals: whoever knows the --seed knows the cards.", "dim")
