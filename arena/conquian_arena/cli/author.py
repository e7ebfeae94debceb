"""The commands for writing a bot, and trying it against others."""

from pathlib import Path
from typing import Any, cast

import click
from click.exceptions import Exit

import conquian_arena as api
from conquian_arena.cli import options as o
from conquian_arena.cli.messages import league_flag, note, say, show, stoppable_run, sum_up
from conquian_arena.errors import UsageError, quoted

_league = click.option(
    "--league",
    type=o.LEAGUE,
    metavar="DIR|URL",
    help="Use this league's rules, limits and packages. The bots in a league's folder may be "
    "named, as ann or ann@2. [default: ./league, or ./league.toml]",
)
_resumable_out = click.option(
    "--out", type=o.PATH, metavar="DIR", help="Keep the games here, or go on with those here."
)


@click.command()
@click.argument("name")
@click.option(
    "--language",
    type=o.one_of("python", "javascript", "go", "cpp"),
    default="python",
    help="What to write it in. [default: python]",
)
def new(name: str, language: str) -> None:
    """Write a working bot to start from.

    Nothing is overwritten.
    """
    from conquian_arena.author.starter import write_starter

    files, path, build = write_starter(name, language)
    bot = quoted(f"./{path}" if str(path).startswith("-") else str(path))
    say(f"Wrote {', '.join(map(str, files))}.\n\nNext:")
    if build:
        say(f"  {build} {bot}")
    say(f"  conquian check {bot}\n  conquian match {bot} greedy")


@click.command()
@click.argument("bot")
@o.game(default_rules="both")
@click.option(
    "--league",
    type=o.LEAGUE,
    metavar="DIR|URL",
    help="Use this league's rules, limits and packages. [default: ./league, or ./league.toml]",
)
@o.entry
@o.sandbox
@o.format
def check(bot: str, entry: str | None, sandbox: str | None, format: str, **options: Any) -> None:
    """Try a bot in the sandbox, and show its faults.

    BOT is a .py file, a folder, a zip, or an example's name. It meets ordinary and awkward
    positions, and is measured against the limits. The exit status is 1 if it has a fault.
    """
    from conquian_arena.author.check.printing import check_progress, show_findings
    from conquian_arena.terminal.console import print_json

    with check_progress() as tell:
        findings = api.check(bot, entry=entry, sandbox=sandbox, progress=tell, **options)
    if format == "json":
        print_json(findings.to_dict())
    else:
        show_findings(findings, bot, entry)
    if findings.faults:
        raise Exit(1)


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
@click.option(
    "--for", "time", metavar="TIME", help="Play for this long, such as 10m. --deals is then a cap."
)
@o.seed
@o.jobs
@o.game()
@_resumable_out
@_league
@o.sandbox
@o.format_or_csv
def match(bot: str, opponent: str, others: tuple[str, ...], format: str, **options: Any) -> None:
    """Play two bots and say which is stronger.

    Each is a .py file, a folder, a zip, or an example's name. With three or four players, name
    bots for the other seats too, or greedy fills them.
    """
    from conquian_arena.league.lookup import DEFAULT_LEAGUE

    with stoppable_run() as (progress, stop):
        result = api.match(bot, opponent, *others, progress=progress, stop=stop, **options)
    sum_up(result.run, result.folder, to_go_on=_repeat(result.folder, options))
    show(result, format)
    if result.losses and result.folder:
        # `games` finds the newest run by itself, unless there is a league here.
        flag = league_flag(result.folder) if options["out"] or DEFAULT_LEAGUE.exists() else ""
        note(f"Its losses: conquian games --bot {quoted(result.bots[0])} --result loss{flag}")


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
    with stoppable_run() as (progress, stop):
        standings = api.tournament(bots, progress=progress, stop=stop, **options)
    sum_up(standings.run, standings.folder)
    show(standings, format)


@click.command()
@click.argument("bot")
@click.option(
    "--set",
    multiple=True,
    required=True,
    metavar="NAME=A,B",
    help="A parameter and its values. With several, every combination is tried.",
)
@o.against("The opponents.", required=True)
@o.number("--games", "The most games to play. [default: 2,000 a variant and opponent in classic]")
@click.option("--for", "time", metavar="TIME", help="The most time to play for, such as 10m.")
@o.seed
@o.jobs
@o.game()
@_resumable_out
@o.sandbox
@o.format_or_csv
def sweep(bot: str, set: list[str], format: str, **options: Any) -> None:
    """Find the best values for a bot's parameters.

    They are keyword arguments of its constructor: conquian sweep tuned.py --set w=0,1,3 --against
    counter. Variants that fall clearly behind are dropped, and the best is scored on fresh deals.
    """
    with stoppable_run() as (progress, stop):
        result = api.sweep(bot, set=_values(set), progress=progress, stop=stop, **options)
    sum_up(result.run, result.folder, to_go_on=_repeat(result.folder, options))
    show(result, format)


def _repeat(folder: Path | None, options: dict[str, Any]) -> str:
    """How to go on with a match or a sweep that was stopped."""
    out = "" if options["out"] else f" with --out {quoted(str(folder))}"
    return f"repeat the command{out}"


def _values(settings: list[str]) -> dict[str, list[Any]]:
    from conquian_arena.records.parameters import read_value, split_items

    values: dict[str, list[Any]] = {}
    for setting in settings:
        name, _, listed = setting.partition("=")
        if not (items := split_items(listed)):
            raise UsageError(f"--set {setting[:40]} has no values. Write it as in --set w=0,1,3.")
        values.setdefault(name.strip(), []).extend(map(read_value, items))
    return values


@click.command()
@click.argument("bot", required=False)
@click.option("--web", is_flag=True, help="Play in a browser, and not in the terminal.")
@o.number("--port", "With --web: 0 picks a free one. [default: 8041, if it is free]")
@o.number("--seat", "Your seat. Seat 0 leads.", default=0)
@click.option(
    "--teach/--no-teach",
    default=None,
    help="Explain every rule as it comes up, or none. [default: those that are new to you]",
)
@o.seed
@o.game()
@o.sandbox
def play(
    bot: str | None,
    web: bool,
    port: int | None,
    seat: int,
    teach: bool | None,
    seed: str | None,
    sandbox: str | None,
    **options: Any,
) -> None:
    """Play a game against a bot yourself.

    BOT is a .py file, a folder, a zip, or an example's name. With three or four players, it takes
    all the other seats. You have no clock. With no BOT you play the teacher, on a deal that brings
    up every rule.
    """
    from conquian_arena.api.options import GameOptions, checked_number, settings_from
    from conquian_arena.play.game import HumanGame
    from conquian_arena.play.local_play import play_in_browser, play_in_terminal
    from conquian_arena.play.opponents import named_opponent
    from conquian_arena.play.teacher import FIRST_DEAL
    from conquian_arena.terminal.keyboard import exiting_on_signals

    if port is not None:
        checked_number("port", port, 0, 65535)
        if not web:
            raise UsageError("--port is for playing in a browser. Add --web.")
    settings = settings_from(cast(GameOptions, options))
    if bot is None and seed is None:
        seed = FIRST_DEAL
    game = HumanGame(settings.rules, seat, seed)
    with exiting_on_signals(), named_opponent(bot, settings.limits, sandbox) as opponent:
        if web:
            play_in_browser(game, opponent, teach, port)
        else:
            play_in_terminal(game, opponent, teach)
