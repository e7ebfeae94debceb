"""`conquian final` and `season`."""

from pathlib import Path
from typing import Any

import click

import conquian_arena as api
from conquian_arena.cli import options as o
from conquian_arena.cli.messages import league_flag, stoppable_run, sum_up


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@o.number("--top", "How many of the leaders play, unless you name the finalists.", default=8)
@click.option("--no-examples", is_flag=True, help="Leave out the example bots.")
@click.option("--knockout", is_flag=True, help="Play a seeded bracket, for an audience.")
@click.option("--again", is_flag=True, help="Deal anew for finalists who have had a final.")
@o.number("--deals", "Deals for each tie of a knockout. [default: the league's]")
@o.number("--games", "The most games to play. [default: five times a round robin of them]")
@click.option("--for", "time", metavar="TIME", help="The most time to play for, such as 10m.")
@o.league
@o.jobs
@o.sandbox
@o.cluster
@o.format_or_csv
def final(bots: tuple[str, ...], league: Path, format: str, **options: Any) -> None:
    """Settle the winner among the leaders, on fresh deals.

    Each plays the others until it is clearly out, or one has clearly won. The league's table stays
    as it is. The same command goes on with a final that was stopped, or shows a finished one.
    """
    from conquian_arena.terminal.console import note
    from conquian_arena.terminal.results import show_result

    opened = api.League.open(league)
    with stoppable_run() as (progress, stop):
        result = opened.final(*bots, progress=progress, stop=stop, **options)
    sum_up(result.run, league, own_bots=False, to_go_on="repeat the command")
    if result.run and not result.run.games:
        note(f"These finalists have played final {result.number}. To deal them another: --again")
    show_result(result, format)


@click.command()
@click.argument("new", type=o.PATH)
@o.league
def season(new: Path, league: Path) -> None:
    """Start a new season in the folder NEW.

    It has this league's settings, entrants and current bots, a new secret, and no games.
    """
    from conquian_arena.reports.words import count
    from conquian_arena.terminal.console import note

    made = api.League.open(league).season(new)
    note(f"Made a league in {new}, with {count(len(made.bots().bots), 'bot')} and no games.")
    note(f"Next: conquian run{league_flag(new)}")
