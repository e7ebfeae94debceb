"""The list of a league's bots and their versions."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any, Literal

from conquian_arena.intake.variants import Variant
from conquian_arena.ranking.results import counts_by_bot
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.parameters import parameters_text
from conquian_arena.records.totals import Totals
from conquian_arena.reports import cells
from conquian_arena.reports.base import Row, Tabular, json_fields, json_names
from conquian_arena.reports.display import Cell, Display, Grid, Name

Status = Literal["playing", "suspended", "retired", "outdated", "older"]


@dataclass(frozen=True)
class RosterRow:
    name: str
    version: int
    status: Status
    games: int
    submitted: str  # ISO 8601, UTC
    source: str
    digest: str
    suspension: str | None
    bot_class: str | None
    parameters: dict[str, Any]
    packages: list[str]  # each as name==version


@dataclass(frozen=True, repr=False)
class Roster(Tabular):
    bots: list[RosterRow]

    def rows(self) -> list[Row]:
        """A row for each version."""
        return [
            json_fields(bot)
            | {"parameters": parameters_text(bot.parameters), "packages": " ".join(bot.packages)}
            for bot in self.bots
        ]

    def columns(self) -> list[str]:
        return json_names(RosterRow)

    def display(self) -> Display:
        if not self.bots:
            return Display(notes=["This league has no bots yet. Add some with `conquian submit`."])
        notes: list[Cell] = []
        for bot in self.bots:
            if bot.status != "older":
                name = cells.bot_name(bot.name, bot.version)
                notes += cells.suspension_notes(name, bot.suspension)
        if any(bot.status == "outdated" for bot in self.bots):
            notes.append("An outdated bot needs what this release lacks, and sits out.")
        headings = "Bot", "Version", "Status", "Games", "Submitted", "From"
        grid = Grid(headings, list(map(_cells, self.bots)), left=(0, 2, 4, 5))
        return Display(grids=[grid], notes=notes)


def roster(totals: Totals, outdated: Container[int] = ()) -> Roster:
    """`outdated` has the ids of the versions that this release cannot run."""
    counts = counts_by_bot(totals.games, (bot.id for bot in totals.versions))
    rows = [_row(bot, _status(bot, outdated), counts[bot.id].games) for bot in totals.versions]
    return Roster(rows)


def _row(bot: BotVersion, status: Status, games: int) -> RosterRow:
    return RosterRow(
        name=bot.name,
        version=bot.version,
        status=status,
        games=games,
        submitted=bot.submitted,
        source=bot.source,
        digest=bot.program.digest,
        suspension=bot.suspension,
        bot_class=bot.program.bot_class or None,
        parameters=bot.program.parameters,
        packages=list(bot.program.packages.pins) if bot.program.packages else [],
    )


def _status(bot: BotVersion, outdated: Container[int]) -> Status:
    if bot.id in outdated:
        return "outdated"
    if not bot.current:
        return "older"
    return "retired" if bot.retired else "suspended" if bot.suspension else "playing"


def _cells(bot: RosterRow) -> list[Cell]:
    day = bot.submitted[:10]
    # Typed parameters are in the name already.
    name = (
        bot.name if ":" in bot.name else str(Variant(bot.name, bot.bot_class or "", bot.parameters))
    )
    return [Name(name), str(bot.version), bot.status, f"{bot.games:,}", day, Name(bot.source)]
