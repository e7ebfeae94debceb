"""`conquian tournament` and `conquian match`."""

import shlex
from typing import Any

import click

import conquian_arena as api
from conquian_arena.cli import options as o
from conquian_arena.cli.messages import league_flag, stoppable_run, sum_up

_league = click.option(
    "--league",
    type=o.PATH,
    metavar="DIR",
    help="A league whose bots may be named, as ann or ann@2. Its rules and limits then apply. "
    "[default: ./league]",
)


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@o.deals
@o.seed
@o.jobs
@o.game()
@o.out
@_league
@o.sandbox
@o.format_or_csv
def tournament(bots: tuple[str, ...], format: str, **options: Any) -> None:
    """Play a round robin and print its table.

    A BOT is a .py file, a folder, a zip, or an example's name. With none, the quick examples play.
    """
    from conquian_arena.terminal.results import show_result

    with stoppable_run() as (progress, stop):
        standings = api.tournament(bots, progress=progress, stop=stop, **options)
    sum_up(standings.run, standings.folder)
    show_result(standings, format)


@click.command()
@click.argument("bot")
@click.argument("opponent")
@click.argument("others", nargs=-1, metavar="[OTHER]...")
@click.option(
    "--sprt",
    is_flag=True,
    help="Stop as soon as a sequential test decides whether the first bot is stronger. "
    "--deals is then the cap, by default 5,000.",
)
@click.option("--elo0", default=0.0, metavar="ELO", help="--sprt fails this gain. [default: 0]")
@click.option("--elo1", default=20.0, metavar="ELO", help="--sprt passes this gain. [default: 20]")
@o.deals
@o.seed
@o.jobs
@o.game()
@o.out
@_league
@o.sandbox
@o.format_or_csv
def match(bot: str, opponent: str, others: tuple[str, ...], format: str, **options: Any) -> None:
    """Play two bots and say which is stronger.

    Each is a .py file, a folder, a zip, or an example's name. With three or four players, name
    bots for the other seats too, or greedy fills them.
    """
    from conquian_arena.league.lookup import DEFAULT_LEAGUE
    from conquian_arena.terminal.console import note
    from conquian_arena.terminal.results import show_result

    with stoppable_run() as (progress, stop):
        result = api.match(bot, opponent, *others, progress=progress, stop=stop, **options)
    sum_up(result.run, result.folder)
    show_result(result, format)
    if result.losses and result.folder:
        # `games` finds the newest run by itself, unless there is a league here.
        flag = league_flag(result.folder) if options["out"] or DEFAULT_LEAGUE.exists() else ""
        note(f"Its losses: conquian games --bot {shlex.quote(result.bots[0])} --result loss{flag}")
