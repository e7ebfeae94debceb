"""`conquian table`, `export` and `verify`."""

from typing import Annotated

import typer

from conquian_arena.cli import options as o
from conquian_arena.errors import UsageError

commands = typer.Typer()

_LISTED_PROBLEMS = 50


@commands.command()
def table(
    folder: o.LeagueOption = o.DEFAULT_LEAGUE,
    cross: Annotated[bool, typer.Option("--cross", help="Show the head-to-head grid.")] = False,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Show one bot's card.")] = None,
    sequential: Annotated[
        bool, typer.Option("--sequential", help="Rate game by game, for comparison.")
    ] = False,
    all_versions: Annotated[
        bool, typer.Option("--all-versions", help="Rank older versions too.")
    ] = False,
    output_format: o.TableFormatOption = o.TableFormat.table,
) -> None:
    """Print the ranked table."""
    from conquian_arena.league.folder import League

    if cross + sequential + (bot is not None) > 1:
        raise UsageError("--cross, --bot and --sequential are different tables. Choose one.")
    with League(folder) as league, league.store.database.transaction(write=False):
        totals = league.store.tallies.totals()
        if cross:
            from conquian_arena.ranking.head_to_head import head_to_head
            from conquian_arena.terminal.cross import show_cross

            show_cross(head_to_head(totals, all_versions=all_versions), output_format)
        elif bot is not None:
            from conquian_arena.ranking.card import bot_card
            from conquian_arena.terminal.bot_card import show_card

            name = league.current(bot).name
            show_card(bot_card(totals, name, all_versions=all_versions), output_format)
        elif sequential:
            from conquian_arena.ranking.sequential import sequential as rate
            from conquian_arena.terminal.sequential import show_sequential

            games = league.store.games.interleaved()
            show_sequential(rate(totals, games, all_versions=all_versions), output_format)
        else:
            from conquian_arena.ranking.standings import standings
            from conquian_arena.terminal.standings import show_standings

            show_standings(standings(totals, all_versions=all_versions), output_format)


@commands.command()
def export(
    folder: o.LeagueOption = o.DEFAULT_LEAGUE,
    bot: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only this bot's games, and only its logs and seeds."),
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add times, logs, the sandbox and the bots' seeds.")
    ] = False,
) -> None:
    """Print the games as JSON, one a line."""
    from conquian_arena.league.folder import League
    from conquian_arena.league.store import Selection
    from conquian_arena.records.export import export_line, only_for

    with League(folder) as league, league.store.database.transaction(write=False):
        versions = [] if bot is None else league.versions(bot)
        selection = Selection(bots={version.id for version in versions})
        for game in league.store.games.select(selection, details=details):
            print(export_line(only_for(game, versions[0].name) if versions else game))


@commands.command()
def verify(
    folder: o.LeagueOption = o.DEFAULT_LEAGUE, output_format: o.FormatOption = o.Format.table
) -> None:
    """Referee every stored game again.

    It also checks the cards against the secret, the bots' snapshots, and the table's totals.
    """
    from conquian_arena.league.folder import League
    from conquian_arena.league.verify import Audit
    from conquian_arena.terminal.console import print_json, say
    from conquian_arena.terminal.progress import counting

    with League(folder) as league, counting("Checking", league.store.games.count()) as watch:
        audit = Audit(league, watch)
        problems = list(audit.problems())
    if output_format is o.Format.json:
        print_json({"games": audit.games, "snapshots": audit.snapshots, "problems": problems})
    else:
        for problem in problems[:_LISTED_PROBLEMS]:
            say(problem)
        found = f"{len(problems):,} found wrong" if problems else "all is in order"
        say(f"Checked {audit.games:,} games, {audit.snapshots} snapshots and the totals: {found}.")
    if problems:
        raise typer.Exit(1)
