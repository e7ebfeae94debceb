"""Options that several commands share."""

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
