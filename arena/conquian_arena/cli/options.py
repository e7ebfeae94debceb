"""Options that several commands share."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    table = "table"
    json = "json"


class TableFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


class SandboxName(StrEnum):
    auto = "auto"
    bubblewrap = "bubblewrap"
    landlock = "landlock"
    none = "none"


DEFAULT_LEAGUE = Path("league")


def league_flag(folder: Path) -> str:
    """What to add to a suggested command so that it finds this league."""
    return "" if folder == DEFAULT_LEAGUE else f" --league {shlex.quote(str(folder))}"


LeagueOption = Annotated[Path, typer.Option("--league", metavar="DIR", help="The league's folder.")]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
TableFormatOption = Annotated[
    TableFormat, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
SandboxOption = Annotated[
    SandboxName,
    typer.Option(
        "--sandbox",
        envvar="CONQUIAN_SANDBOX",
        case_sensitive=False,
        help="How bots are contained. With none they can do all that you can.",
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs", metavar="N", min=1, max=1024, help="Bots thinking at once. [default: all cores]"
    ),
]
DealsOption = Annotated[
    int | None,
    typer.Option(
        "--deals",
        metavar="N",
        min=1,
        max=10_000_000,
        help="Deals for each pair of bots, each played in every seat rotation. "
        "[default: 200 for classic, 20 for rummy]",
    ),
]
SeedOption = Annotated[
    str | None,
    typer.Option(
        "--seed", metavar="TEXT", help="Deal repeatable cards. Whoever knows it knows the cards."
    ),
]
MoveTimeOption = Annotated[
    str | None,
    typer.Option(
        "--move-time", metavar="SECONDS", help="For one decision: 0.5, or 500ms. [default: 1]"
    ),
]
RulesOption = Annotated[
    str, typer.Option("--rules", metavar="NAME", help="The game: classic or rummy.")
]
PlayersOption = Annotated[
    int | None, typer.Option("--players", metavar="N", help="rummy: 2, 3 or 4. [default: 2]")
]
ScoringOption = Annotated[
    str | None,
    typer.Option("--scoring", metavar="NAME", help="rummy: deadwood (default), cards or single."),
]
PickupOption = Annotated[
    str | None,
    typer.Option("--pickup", metavar="NAME", help="rummy: pair (default), any or second."),
]
TurnoversOption = Annotated[
    int | None,
    typer.Option(
        "--turnovers", metavar="N", help="rummy: new stocks in a round, 0 to 5. [default: 2]"
    ),
]
TargetOption = Annotated[
    int | None,
    typer.Option(
        "--target", metavar="N", help="rummy: the winning total. [default: 100, 10 or 3 by scoring]"
    ),
]
MaxRoundsOption = Annotated[
    int | None,
    typer.Option("--max-rounds", metavar="N", help="rummy: rounds at most. [default: 50]"),
]
