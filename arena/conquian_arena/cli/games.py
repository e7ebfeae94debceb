"""`conquian games` and `replay`."""

import os
import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from conquian_arena.cli import options as o
from conquian_arena.errors import ArenaError, UsageError

commands = typer.Typer()


class Result(StrEnum):
    win = "win"
    draw = "draw"
    loss = "loss"


FileOption = Annotated[
    Path | None,
    typer.Option("--file", metavar="EXPORT", help="Read a file made by `conquian export`."),
]


@commands.command()
def games(
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Only this bot's games.")] = None,
    opponent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only games against this bot.")
    ] = None,
    result: Annotated[
        Result | None, typer.Option(case_sensitive=False, help="How it ended for --bot.")
    ] = None,
    forfeit: Annotated[
        bool, typer.Option("--forfeit", help="Only forfeits; with --bot, only its own.")
    ] = False,
    kind: Annotated[
        str | None,
        typer.Option("--kind", metavar="KIND", help="Only forfeits of one kind, such as timeout."),
    ] = None,
    lost_both: Annotated[
        bool, typer.Option("--lost-both", help="Only the deals that --bot lost from every seat.")
    ] = False,
    limit: Annotated[
        int, typer.Option(metavar="N", min=0, max=10**12, help="Games to list; 0 for all.")
    ] = 20,
    folder: Annotated[
        Path | None,
        typer.Option(
            "--league",
            metavar="DIR",
            help="The league's folder. [default: ./league, or else the newest one-off run]",
        ),
    ] = None,
    file: FileOption = None,
    output_format: o.TableFormatOption = o.TableFormat.table,
) -> None:
    """List games by bot, opponent, result or forfeit."""
    from conquian_arena.league.folder import League
    from conquian_arena.records.games import FORFEIT_KINDS
    from conquian_arena.terminal.games import show_games
    from conquian_arena.workbench.listing import Query, in_file, in_league

    if kind is not None and kind.lower() not in FORFEIT_KINDS:
        raise UsageError(f"--kind must be one of {', '.join(FORFEIT_KINDS)}, not {kind[:40]!r}.")
    if bot is None and (lost_both or result in (Result.win, Result.loss)):
        asked = "--lost-both" if lost_both else f"--result {result}"
        raise UsageError(f"{asked} is from one bot's side. Name it with --bot NAME.")
    if lost_both and (result or forfeit or kind):
        raise UsageError("--lost-both lists whole deals. Drop --result, --forfeit and --kind.")
    if folder and file:
        raise UsageError("--league and --file are two places to look. Choose one.")
    bot, opponent = _bot_name(bot), _bot_name(opponent)
    kinds = kind.lower() if kind else "any" if forfeit else None
    query = Query(bot, opponent, result.value if result else None, kinds, lost_both, limit or None)
    if file is not None:
        listing, flag = in_file(file, query), f" --file {shlex.quote(str(file))}"
    else:
        with League(folder or _usual_league(bot or opponent)) as league:
            listing, flag = in_league(league, query), o.league_flag(folder or o.DEFAULT_LEAGUE)
    show_games(listing, query, output_format, flag)


def _bot_name(typed: str | None) -> str | None:
    """Authors name their bot to `match` by its path, and do the same here."""
    from conquian_arena.league.intake.names import default_name

    if typed and typed.endswith((".py", ".zip", os.sep)) and os.path.exists(typed):
        return default_name(Path(os.path.abspath(typed)))
    return typed


def _usual_league(bot: str | None) -> Path:
    """Authors come here straight from `match`, with no league of their own."""
    from conquian_arena.coach.sample import home_of
    from conquian_arena.league.folder import SETTINGS, is_league
    from conquian_arena.league.recent import recent_runs
    from conquian_arena.terminal.console import note

    if is_league(o.DEFAULT_LEAGUE) or (o.DEFAULT_LEAGUE / SETTINGS).exists() or is_league(Path()):
        return o.DEFAULT_LEAGUE
    if not (runs := recent_runs()):
        raise ArenaError(
            "There is no league here, and no recent run. Play some games with `conquian match` "
            "or `conquian tournament`, or name a league with --league DIR."
        )
    home = home_of(bot, runs[0], recent=True) if bot else None
    which = f" with {bot}" if home else ""
    note(f"There is no league here, so this is the newest one-off run{which}:\n  {home or runs[0]}")
    return home or runs[0]


@commands.command()
def replay(
    id: Annotated[
        str | None,
        typer.Argument(metavar="ID", help="The start of a game's id, or an export of one game."),
    ] = None,
    seat: Annotated[
        str | None,
        typer.Option(metavar="N|NAME", help="Show only what this seat knew. Seats count from 0."),
    ] = None,
    folder: o.LeagueOption = o.DEFAULT_LEAGUE,
    file: FileOption = None,
    output_format: o.FormatOption = o.Format.table,
) -> None:
    """Show a game, move by move.

    On a terminal it steps with the keys. In a pipe it prints the whole game.
    """
    from conquian_arena.coach import saved
    from conquian_arena.records.export import export_line
    from conquian_arena.referee.replay import BadRecord
    from conquian_arena.terminal.cards import Painter
    from conquian_arena.terminal.commentary import Commentary, print_whole
    from conquian_arena.terminal.console import out
    from conquian_arena.terminal.keyboard import interactive
    from conquian_arena.terminal.stepper import step_through
    from conquian_arena.workbench.finding import locate, named_seat
    from conquian_arena.workbench.frames import frames

    if not id and file is None:
        raise UsageError("Name a game: `conquian replay ID`. `conquian games` lists the ids.")
    if seat is not None and output_format is o.Format.json:
        raise UsageError("--format json is the whole record, which hides nothing. Drop --seat.")
    game, home = locate(id or "", folder, file)
    if output_format is o.Format.json:
        print(export_line(game))
        return
    viewer = None if seat is None else named_seat(seat, game.bots)
    try:
        shown = frames(game, viewer)
    except BadRecord as error:
        raise ArenaError(
            f"The record of game {game.id} is damaged: {error}\nRestore {home} from a copy."
        ) from None
    console = out()
    review = saved(home or folder, game.id) if game.rules.name == "classic" else None
    commentary = Commentary(Painter(console, game.rules, game.bots), game, shown, viewer, review)
    if interactive(console):
        step_through(commentary)
    else:
        print_whole(commentary)
