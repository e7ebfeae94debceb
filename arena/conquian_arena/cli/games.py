"""The commands for finding out why a bot loses."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import click
from click.exceptions import Exit

import conquian_arena as api
from conquian_arena.cli import options as o
from conquian_arena.cli.messages import game_flag, league_flag, say
from conquian_arena.errors import ArenaError, UsageError, quoted

_IS_CHILD = "CONQUIAN_DEBUG_CHILD"  # set for the process in which `debug` runs a bot


@click.command()
@click.option("--bot", metavar="NAME", help="Only this bot's games.")
@click.option("--opponent", metavar="NAME", help="Only games against this bot.")
@click.option("--result", type=o.one_of("win", "draw", "loss"), help="How it ended for --bot.")
@click.option("--forfeit", is_flag=True, help="Only forfeits; with --bot, only its own.")
@click.option("--kind", metavar="KIND", help="Only forfeits of one kind, such as timeout.")
@click.option("--lost-both", is_flag=True, help="Only the deals that --bot lost from every seat.")
@click.option(
    "--differed", is_flag=True, help="Only the deals on which the bots got different results."
)
@o.number("--limit", "Games to list; 0 for all.", default=20)
@o.league_or_address
@o.file
@o.format_or_csv
def games(league: Path | str | None, file: Path | None, format: str, **filters: Any) -> None:
    """List games by bot, opponent, result or forfeit."""
    from conquian_arena.api.connection import is_address
    from conquian_arena.api.options import query_from
    from conquian_arena.intake.variants import name_from_path
    from conquian_arena.reports.listing import in_file
    from conquian_arena.terminal.results import show_games

    if league and file:
        raise UsageError("--league and --file are two places to look. Choose one.")
    if is_address(league):  # where the games are always one bot's
        show_games(api.League.open(league).games(**filters), format, league_flag(league))
        return
    query = query_from(**filters)
    if file:
        bot, opponent = (name and name_from_path(name) for name in (query.bot, query.opponent))
        listed = in_file(file, query._replace(bot=bot, opponent=opponent))
        show_games(listed, format, f" --file {quoted(file)}")
    else:
        opened = api.League.open(league, bot=query.bot or query.opponent)
        show_games(opened.games(**filters), format, league_flag(league) if league else "")


@click.command()
@click.argument("id", required=False)
@click.option("--seat", metavar="N|NAME", help="Show only what this seat knew. Seats count from 0.")
@o.league_or_address
@o.file
@o.format
def replay(
    id: str | None, seat: str | None, league: Path | str | None, file: Path | None, format: str
) -> None:
    """Show a game, move by move.

    ID is the start of a game's id, or an export of one game. On a terminal it steps with the keys.
    In a pipe it prints the whole game.
    """
    from conquian_arena.api.handed_out import find_record
    from conquian_arena.coach.reviewing import kept_review
    from conquian_arena.league.lookup import named_seat
    from conquian_arena.records.export import export_line
    from conquian_arena.referee.replay import BadRecord
    from conquian_arena.terminal.replay import show_replay

    if not id and file is None:
        raise UsageError("Name a game: `conquian replay ID`. `conquian games` lists the ids.")
    if seat is not None and format == "json":
        raise UsageError("--format json is the whole record, which hides nothing. Drop --seat.")
    game, folder = find_record(id or "", league, file)
    if format == "json":
        print(export_line(game))
        return
    viewer = None if seat is None else named_seat(seat, game.bots, folder)
    kept_in = league if isinstance(league, Path) else None
    try:
        show_replay(game, viewer, kept_review(game, folder or kept_in))
    except BadRecord as error:
        raise ArenaError(
            f"The record of game {game.id} is damaged: {error}\nRestore {folder} from a copy."
        ) from None


@click.command()
@click.argument("subject", required=False, metavar="[ID|NAME]")
@click.option("--bot", metavar="NAME", help="A bot, even if its name looks like an id.")
@o.number("--games", "How many of a bot's games. [default: 100; 10 in rummy]")
@o.league_or_address
@o.file
@o.format
def review(format: str, **options: Any) -> None:
    """Find the costly moves of a game, or habits of a bot."""
    from conquian_arena.coach.reviewing import GameReview
    from conquian_arena.reports.words import SHORT_ID
    from conquian_arena.terminal.console import out, print_json
    from conquian_arena.terminal.review import show_habits, show_review

    found = api.review(**options, progress=True)
    if format == "json":
        print_json(found.to_dict())
    elif isinstance(found, GameReview):
        show_review(out(), found.game, found.review)
        if found.folder:
            say(f"See it:  conquian replay {found.game.id[:SHORT_ID]}{game_flag(found.folder)}")
    else:
        show_habits(out(), found)
        if costs := found.habits.costs:
            if found.folder:
                where = game_flag(found.folder)
            elif options["file"]:
                where = f" --file {quoted(options['file'])}"
            else:
                where = league_flag(options["league"])
            say(f"See it:  conquian review {costs[0].game[:SHORT_ID]}{where}")


@click.command()
@click.argument("id")
@click.argument("bot")
@click.option(
    "--pdb",
    is_flag=True,
    help="Open the debugger at the fault and at any breakpoint(). This needs the bot in this "
    "process, with no sandbox.",
)
@click.option(
    "--listen",
    is_flag=True,
    help="For a bot in another language: wait for you to start it, as under gdb or an editor's "
    "debugger. It then has no sandbox and no clock.",
)
@click.option("--seat", metavar="N|NAME", help="Your bot's seat, if that is in doubt.")
@o.file
@o.league_or_address
@click.option(
    "--move-time", metavar="SECONDS", help="For one decision: 0.5, or 500ms. [default: the game's]"
)
@o.entry
@o.sandbox
def debug(
    id: str,
    bot: str,
    pdb: bool,
    listen: bool,
    seat: str | None,
    file: Path | None,
    league: Path | str | None,
    move_time: str | None,
    entry: str | None,
    sandbox: str | None,
) -> None:
    """Run a bot again on a recorded game.

    ID is the start of the game's id, and BOT a file, folder or zip. It gets the same views and
    seeds, so a fault comes back, and the exit status is then 1. It runs in the sandbox. With --pdb
    or --sandbox none it runs in this process and can do all that you can: use those only on your
    own code.
    """
    if pdb and sandbox not in (None, "none"):
        raise UsageError(f"--pdb cannot reach into a sandbox. Drop it, or --sandbox {sandbox}.")
    unsandboxed = pdb or (sandbox or os.environ.get("CONQUIAN_SANDBOX", "")).lower() == "none"

    from conquian_arena.api.handed_out import find_record
    from conquian_arena.api.options import limits_from
    from conquian_arena.author.debug.own_bot import check_path
    from conquian_arena.author.debug.rerun import limits_of
    from conquian_arena.author.debug.session import Session

    if unsandboxed:
        check_path(bot)
    game, folder = find_record(id, league, file)
    crashed = game.forfeit is not None and game.forfeit.kind == "crash"
    needs_child = crashed or os.environ.get("PYTHONHASHSEED") != "0"
    if unsandboxed and needs_child and _IS_CHILD not in os.environ:
        crash = _run_again_in_child()
        say(f"\n{'The fault came back' if crashed else 'It has a fault'} (crash): {crash}.")
        raise Exit(1)
    limits = limits_from({"move_time": move_time}, limits_of(game, folder))
    session = Session(game, folder, limits, sandbox, unsandboxed, pdb, listen)
    raise Exit(session.run(bot, entry, seat))


def _run_again_in_child() -> str:
    """Run this command in a child, whose sets of strings are ordered as in the sandbox.

    Exit as the child does, unless the bot crashes it: then return the cause.
    """
    command = [sys.executable, "-P", "-m", "conquian_arena", *sys.argv[1:]]
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the child, and its debugger
    variables = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", _IS_CHILD: "1"}
    status = subprocess.call(command, env=os.environ | variables)
    if status == 3:  # no command exits so, but abort() does on Windows
        return "Aborted"
    if 0 <= status < 256:
        raise Exit(status)
    return str(signal.strsignal(-status)) if status < 0 else f"Windows error {status:#x}"
