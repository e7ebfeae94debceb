"""`conquian init`, `submit`, `run`, `bots`, `retire` and `reinstate`."""

import shlex
from pathlib import Path
from typing import Any

import click
from click.exceptions import Exit

import conquian_arena as api
from conquian_arena.cli import options as o
from conquian_arena.cli.messages import league_flag, stoppable_run, sum_up


@click.command()
@o.league
@o.deals
@o.seed
@o.game()
def init(league: Path, **options: Any) -> None:
    """Make a lasting league."""
    from conquian_arena.league.folder import SETTINGS
    from conquian_arena.reports.words import count
    from conquian_arena.terminal.console import note

    made = api.League.create(league, **options)
    deals = count(made.deals, "deal")
    note(f"Made a league: {made.rules}, {deals} a pairing. See {league / SETTINGS}.")
    note(f"Next: conquian submit mybot.py random greedy counter{league_flag(league)}")


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@click.option(
    "--name",
    metavar="NAME",
    help="The bot's name, or its entrant's. A known name gets a new version.",
)
@o.entry
@click.option("--update", is_flag=True, help="Let a new path bring a new version of a known name.")
@click.option("--to", metavar="URL", help="Upload to a hosted league, with CONQUIAN_TOKEN set.")
@o.league
@o.sandbox
@o.format_or_csv
def submit(
    bots: tuple[str, ...], to: str | None, league: Path, format: str, **options: Any
) -> None:
    """Enter bots in the league.

    A BOT is a .py file, a notebook, a folder, an archive, or an example's name. Each is tried in
    the sandbox first. The exit status is 1 if any was refused.
    """
    from conquian_arena.terminal.console import note
    from conquian_arena.terminal.entries import show_entry, show_submissions

    on_entry = show_entry if format == "table" else None
    if to is not None and (len(bots) > 1 or options["name"]):
        raise api.UsageError("--to sends one bot, which plays under your alias. Give only that.")
    try:
        if to is None:
            submitted = api.League.open(league).submit(*bots, on_entry=on_entry, **options)
        else:
            submitted = api.submit(bots[0], to=to, entry=options["entry"])
    except api.Refused as refused:
        submitted = refused.result
    if to is not None and on_entry:
        on_entry(submitted.entries[0])
    show_submissions(submitted, format)
    statuses = {entry.status for entry in submitted.entries}
    if "accepted" in statuses and to is None:
        note(f"Next: conquian run{league_flag(league)}")
    if "refused" in statuses:
        raise Exit(1)


@click.command()
@o.league
@o.number("--deals", "Play up to N deals a pairing. A higher number is saved in league.toml.")
@click.option("--against", metavar="BOT[,BOT]", help="Play the others against these bots only.")
@click.option(
    "--all-versions", is_flag=True, help="Play only the games that link old versions to today's."
)
@click.option(
    "--for",
    "time",
    metavar="TIME",
    help="Play this long, as 10m, and deepen if nothing is missing.",
)
@o.jobs
@o.sandbox
@o.cluster
def run(league: Path, **options: Any) -> None:
    """Play the games that the league lacks.

    Ctrl-C keeps the finished games, and the next run goes on from there.
    """
    from conquian_arena.records.runs import RunSummary
    from conquian_arena.terminal.console import note

    opened = api.League.open(league)
    with stoppable_run() as (progress, stop):
        summary = opened.run(progress=progress, stop=stop, **options)
    if summary == RunSummary() and options["all_versions"]:
        note("Nothing to play: no old version can be linked any better.")
    elif summary == RunSummary():
        note(f"Nothing to play: every pairing has its {options['deals'] or opened.deals:,} deals.")
    else:
        sum_up(summary, league, own_bots=False)
    step = "table --all-versions" if options["all_versions"] else "table"
    if options["against"]:
        step = f"grades --against {shlex.quote(options['against'])}"
    note(f"Next: conquian {step}{league_flag(league)}")


@click.command()
@o.league_or_run
@o.format_or_csv
def bots(league: Path | None, format: str) -> None:
    """List the league's bots and their versions."""
    from conquian_arena.terminal.results import show_result

    show_result(api.League.open(league).bots(), format)


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@o.league
def retire(names: tuple[str, ...], league: Path) -> None:
    """Take bots out of play, and keep their games."""
    from conquian_arena.terminal.console import say

    for name in api.League.open(league).retire(*names):
        say(f"{name} is retired. `conquian reinstate` brings it back with its games.")


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@o.league
def reinstate(names: tuple[str, ...], league: Path) -> None:
    """Undo a retirement, suspension or disqualification."""
    from conquian_arena.terminal.console import say

    for name, was_out in api.League.open(league).reinstate(*names).items():
        say(f"{name} {'plays again, and its games count' if was_out else 'was playing already'}.")
