"""`conquian sweep`."""

import shlex
from typing import Any

import click

import conquian_arena as api
from conquian_arena.cli import options as o
from conquian_arena.cli.messages import stoppable_run, sum_up
from conquian_arena.errors import UsageError


@click.command()
@click.argument("bot")
@click.option(
    "--set",
    multiple=True,
    required=True,
    metavar="NAME=A,B",
    help="A parameter and its values. With several, every combination is tried.",
)
@click.option("--against", multiple=True, required=True, metavar="BOT[,BOT]", help="The opponents.")
@o.number("--games", "The most games to play. [default: 2,000 a variant and opponent in classic]")
@click.option("--for", "time", metavar="TIME", help="The most time to play for, such as 10m.")
@o.seed
@o.jobs
@o.game()
@click.option(
    "--out", type=o.PATH, metavar="DIR", help="Keep the games here, or go on with those here."
)
@o.sandbox
@o.format_or_csv
def sweep(bot: str, set: list[str], against: list[str], format: str, **options: Any) -> None:
    """Find the best values for a bot's parameters.

    They are keyword arguments of its constructor: conquian sweep tuned.py --set w=0,1,3 --against
    counter. Variants that fall clearly behind are dropped, and the best is scored on fresh deals.
    """
    from conquian_arena.intake.variants import split_bots
    from conquian_arena.terminal.results import show_result

    opponents = [each for text in against for each in split_bots(text)]
    with stoppable_run() as (progress, stop):
        result = api.sweep(
            bot, set=_values(set), against=opponents, progress=progress, stop=stop, **options
        )
    again = "" if options["out"] else f" with --out {shlex.quote(str(result.folder))}"
    sum_up(result.run, result.folder, to_go_on=f"repeat the command{again}")
    show_result(result, format)


def _values(settings: list[str]) -> dict[str, list[Any]]:
    from conquian_arena.records.parameters import read_value, split_items

    values: dict[str, list[Any]] = {}
    for setting in settings:
        name, _, listed = setting.partition("=")
        if not (items := split_items(listed)):
            raise UsageError(f"--set {setting[:40]} has no values. Write it as in --set w=0,1,3.")
        values.setdefault(name.strip(), []).extend(map(read_value, items))
    return values
