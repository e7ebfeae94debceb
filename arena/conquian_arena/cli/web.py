"""`conquian site`, `serve`, `host` and `backup`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import conquian_arena as api
from conquian_arena.cli import options as o

_title = click.option("--title", help="The league's name on its pages. [default: its title]")
_host = click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Where to listen. 0.0.0.0 lets the network in.",
)
_port = o.number("--port", "0 picks a free one.", default=8040)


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
    from conquian_arena.terminal.console import say

    done = api.League.open(league).site(out, progress=True, **options)
    say(
        f"Wrote {count(done.bots, 'bot')} and {count(done.replays, 'replay')} to {out} "
        f"({done.size / 1e6:,.1f} MB)."
    )
    if done.replays:
        deals = f"the first {count(done.sample, 'deal')} of each pairing, " * bool(done.sample)
        losses = "first losses, " * (options["sample"] != 0)
        say(f"The replays are {deals}{losses}some forfeits and every reviewed game. See --sample.")
    say(f"Open {(out.resolve() / 'index.html').as_uri()}")


@click.command()
@o.league_or_run
@_host
@_port
@_title
@o.real_names
def serve(league: Path | None, host: str, port: int, title: str | None, real_names: bool) -> None:
    """Show the league's website, live and read-only.

    It holds every game, and its pages follow a run in progress.
    """
    from conquian_arena.api.options import checked_number, site_title
    from conquian_arena.league.folder import SETTINGS
    from conquian_arena.league.settings import read
    from conquian_arena.site.live import LiveSite
    from conquian_arena.site.routes import serve_site
    from conquian_arena.terminal.console import note
    from conquian_arena.web import server

    checked_number("--port", port, 0, 65535)
    folder = api.League.open(league).folder
    live = LiveSite(
        folder,
        site_title(title or read(folder / SETTINGS).title),
        "named" if real_names else "public",
    )
    live.standings()  # a league that cannot be read is an error now, not on the first visit
    with server.listen(host, port) as listener, suppress(KeyboardInterrupt):
        print(server.address_of(listener), flush=True)
        readers = "this machine" if server.is_private(listener) else "anyone who can reach it"
        note(f"Serving {folder} to {readers}. Ctrl-C stops.")
        serve_site(live, listener, lambda trouble: note(f"Error: {trouble}"))


@click.command()
@o.league
@_host
@_port
@click.option("--https-cert", type=o.PATH, metavar="FILE", help="A certificate, to serve HTTPS.")
@click.option("--https-key", type=o.PATH, metavar="FILE", help="That certificate's key.")
@o.jobs
@o.sandbox
@o.cluster
def host(league: Path, **options: Any) -> None:
    """Take uploads from home, and play the games unattended.

    Entrants sign in with links from `conquian entrants invite`. Other commands keep working.
    """
    from conquian_arena.terminal.console import note

    def ready(address: str) -> None:
        print(address, flush=True)
        note(f"Hosting {league}. Ctrl-C stops, and the next start goes on from there.")

    with suppress(KeyboardInterrupt):
        api.League.open(league).host(on_ready=ready, **options)


@click.command()
@click.argument("out", type=o.PATH)
@o.league
def backup(out: Path, league: Path) -> None:
    """Copy the league to a new folder, even while it is in use."""
    from conquian_arena.terminal.console import say

    api.League.open(league).backup(out)
    say(f"Copied the league to {out}. It holds the secret and everyone's code, so keep it private.")
