"""The commands for reading and publishing the results."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import conquian_arena as api
from conquian_arena.cli import options as o
from conquian_arena.cli.messages import (
    say,
    show,
)

_title = click.option("--title", help="The league's name on its pages. [default: its title]")


@click.command()
@o.league_or_address
@click.option("--cross", is_flag=True, help="Show the head-to-head grid.")
@click.option("--bot", metavar="NAME", help="Show one bot's card.")
@click.option("--sequential", is_flag=True, help="Rate game by game, for comparison.")
@click.option("--all-versions", is_flag=True, help="Rank older versions too.")
@click.option("--as-of", metavar="TIME", help="The table that stood then: 2027-03-04 17:00.")
@o.real_names
@o.format_or_csv
def table(league: Path | str | None, format: str, **options: Any) -> None:
    """Print the ranked table."""
    from conquian_arena.terminal.results import show_cross

    result: Any = api.League.open(league, bot=options["bot"]).table(**options)
    if options["cross"]:
        show_cross(result, format)
    else:
        show(result, format)


@click.command()
@o.league_or_address
@click.option("--bot", metavar="NAME", help="Only this bot's games, and only its logs and seeds.")
@click.option("--details", is_flag=True, help="Add times, limits, logs, the sandbox and the seeds.")
@o.real_names
def export(league: Path | str | None, bot: str | None, **options: Any) -> None:
    """Print the games as JSON, one a line."""
    for game in api.League.open(league, bot=bot).export(bot=bot, **options):
        print(json.dumps(game))


@click.command()
@click.argument("out", type=o.PATH)
@o.league_or_run
@o.number(
    "--sample", "Deals of each pairing to publish as replays. [default: 12, fewer with many bots]"
)
@_title
@o.real_names
def site(out: Path, league: Path | None, **options: Any) -> None:
    """Write the league's website to a folder.

    OUT is a new folder, or an earlier site. It opens from the disk, and works under any path of a
    static host.
    """
    from conquian_arena.reports.words import count

    done = api.League.open(league).site(out, progress=True, **options)
    say(
        f"Wrote {count(done.bots, 'bot')} and {count(done.replays, 'replay')} to {out} "
        f"({done.size / 1e6:,.1f} MB)."
    )
    if done.replays:
        kinds = [f"the first {count(done.sample, 'deal')} of each pairing"] if done.sample else []
        if options["sample"] != 0:
            kinds.append("first losses")
        kinds.append("some forfeits and every reviewed game")
        say(f"The replays are {', '.join(kinds)}. See --sample.")
    say(f"Open {(out.resolve() / 'index.html').as_uri()}")


@click.command()
@click.argument("out", type=o.PATH)
@click.option(
    "--league",
    type=o.LEAGUE,
    default="league",
    metavar="DIR|URL",
    help="The league's folder, or a hosted league's address. [default: ./league]",
)
def kit(out: Path, league: Path | str) -> None:
    """Write what entrants need to start, to a new folder.

    It has this release as a package for any system, a starter and its tests, the public settings,
    and the guide, rules and reference as pages. It holds nothing private.
    """
    api.League.open(league).kit(out)
    say(f"Wrote a kit to {out}. It starts at {(out.resolve() / 'index.html').as_uri()}")


@click.command()
@o.league_or_run
@o.host
@o.port
@_title
@o.real_names
def serve(league: Path | None, host: str, port: int, title: str | None, real_names: bool) -> None:
    """Show the league's website, live and read-only.

    It holds every game, and its pages follow a run in progress.
    """
    from conquian_arena.api.options import checked_number, site_title
    from conquian_arena.league.folder import SETTINGS
    from conquian_arena.league.settings import read
    from conquian_arena.site.local_site import serve_league

    port, folder = checked_number("port", port, 0, 65535), api.League.open(league).folder
    title = site_title(title or read(folder / SETTINGS).title)
    with suppress(KeyboardInterrupt):
        serve_league(folder, title, "named" if real_names else "public", host, port)
