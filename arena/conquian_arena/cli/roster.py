"""`conquian bots`, `retire` and `reinstate`."""

from typing import Annotated

import typer

from conquian_arena.cli import options as o

commands = typer.Typer()

Names = Annotated[list[str], typer.Argument(metavar="NAME", help="As `conquian bots` lists it.")]


@commands.command()
def bots(
    folder: o.LeagueOption = o.DEFAULT_LEAGUE,
    output_format: o.TableFormatOption = o.TableFormat.table,
) -> None:
    """List the league's bots and their versions."""
    from conquian_arena.league.folder import League
    from conquian_arena.terminal.roster import show_roster

    with League(folder) as league:
        show_roster(league.store.tallies.totals(), output_format)


@commands.command()
def retire(names: Names, folder: o.LeagueOption = o.DEFAULT_LEAGUE) -> None:
    """Take bots out of play, and keep their games."""
    from conquian_arena.league.folder import League
    from conquian_arena.terminal.console import say

    with League(folder) as league:
        for entrant in [league.current(name) for name in names]:
            league.store.bots.retire(entrant)
            say(f"{entrant.name} is retired. `conquian reinstate` brings it back with its games.")


@commands.command()
def reinstate(names: Names, folder: o.LeagueOption = o.DEFAULT_LEAGUE) -> None:
    """Bring back retired or suspended bots."""
    from conquian_arena.league.folder import League
    from conquian_arena.terminal.console import say

    with League(folder) as league:
        for entrant in [league.current(name) for name in names]:
            league.store.bots.reinstate(entrant, entrant.source)
            now = "was playing already" if entrant.playing else "plays again, and its games count"
            say(f"{entrant.name} {now}.")
