"""`conquian table`, `export` and `verify`."""

import json
from pathlib import Path
from typing import Any

import click
from click.exceptions import Exit

import conquian_arena as api
from conquian_arena.cli import options as o

_LISTED_PROBLEMS = 50


@click.command()
@o.league_or_run
@click.option("--cross", is_flag=True, help="Show the head-to-head grid.")
@click.option("--bot", metavar="NAME", help="Show one bot's card.")
@click.option("--sequential", is_flag=True, help="Rate game by game, for comparison.")
@click.option("--all-versions", is_flag=True, help="Rank older versions too.")
@click.option("--as-of", metavar="TIME", help="The table that stood then: 2027-03-04 17:00.")
@o.real_names
@o.format_or_csv
def table(league: Path | None, format: str, **options: Any) -> None:
    """Print the ranked table."""
    from conquian_arena.terminal.results import show_cross, show_result

    result: Any = api.League.open(league, bot=options["bot"]).table(**options)
    if options["cross"]:
        show_cross(result, format)
    else:
        show_result(result, format)


@click.command()
@o.league_or_run
@click.option("--bot", metavar="NAME", help="Only this bot's games, and only its logs and seeds.")
@click.option("--details", is_flag=True, help="Add times, limits, logs, the sandbox and the seeds.")
@o.real_names
def export(league: Path | None, bot: str | None, **options: Any) -> None:
    """Print the games as JSON, one a line."""
    for game in api.League.open(league, bot=bot).export(bot=bot, **options):
        print(json.dumps(game))


@click.command()
@o.league_or_run
@o.format
def verify(league: Path | None, format: str) -> None:
    """Referee every stored game again.

    It also checks the cards against the secret, the bots' snapshots, and the table's totals.
    """
    from conquian_arena.reports.words import count
    from conquian_arena.terminal.console import print_json, say

    checked = api.League.open(league).verify(progress=True)
    games, snapshots = count(checked.games, "game"), count(checked.snapshots, "snapshot")
    problems = checked.problems
    if format == "json":
        print_json(checked.to_dict())
    else:
        for problem in problems[:_LISTED_PROBLEMS]:
            say(problem)
        found = f"{len(problems):,} found wrong" if problems else "all is in order"
        say(f"Checked {games}, {snapshots} and the totals: {found}.")
    if problems:
        raise Exit(1)
