"""`conquian site` and `serve`."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from conquian_arena.cli import options as o

commands = typer.Typer()

_USUAL_TITLE = "Conquian league"


def _tidy(title: str) -> str:
    return title.encode(errors="replace").decode().strip() or _USUAL_TITLE


_TitleOption = Annotated[
    str, typer.Option(metavar="TEXT", callback=_tidy, help="The league's name on its pages.")
]


@commands.command()
def site(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new folder, or an earlier site.")],
    folder: o.LeagueOption = o.DEFAULT_LEAGUE,
    sample: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=10_000_000,
            help="Deals of each pairing to publish as replays. [default: 12, fewer with many bots]",
        ),
    ] = None,
    title: _TitleOption = _USUAL_TITLE,
) -> None:
    """Write the league's website to a folder.

    It opens from the disk, and works under any path of a static host.
    """
    from conquian_arena.league.folder import League
    from conquian_arena.terminal.console import say
    from conquian_arena.terminal.progress import counting
    from conquian_arena.terminal.tables import count
    from conquian_arena.web.site import write_site

    with League(folder) as league:
        done = write_site(
            league, out, title=title, sample=sample, counting=partial(counting, "Writing")
        )
    say(
        f"Wrote {count(done.bots, 'bot')} and {count(done.replays, 'replay')} to {out} "
        f"({done.size / 1e6:,.1f} MB)."
    )
    if done.replays:
        say(
            f"The replays are the first {count(done.sample, 'deal')} of each pairing "
            "(see --sample), with some forfeits and every reviewed game."
        )
    say(f"Open {(out.resolve() / 'index.html').as_uri()}")


@commands.command()
def serve(
    folder: o.LeagueOption = o.DEFAULT_LEAGUE,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets the network in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")
    ] = 8040,
    title: _TitleOption = _USUAL_TITLE,
) -> None:
    """Show the league's website, live and read-only.

    It holds every game, and its pages follow a run in progress.
    """
    from conquian_arena.terminal.console import note
    from conquian_arena.web import server
    from conquian_arena.web.live import LiveSite

    live = LiveSite(folder, title)
    live.standings()  # a league that cannot be read is an error now, not on the first visit
    with server.listen(host, port) as listener, suppress(KeyboardInterrupt):
        print(server.address_of(listener), flush=True)
        readers = "this machine" if server.is_private(listener) else "anyone who can reach it"
        note(f"Serving {folder} to {readers}. Ctrl-C stops.")
        server.serve(live, listener, lambda trouble: note(f"Error: {trouble}"))
