"""`conquian debug`."""

import os
import shlex
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
from click.exceptions import Exit

from conquian_arena.cli import options as o
from conquian_arena.errors import ArenaError, UsageError

_PDB_STOPS = "--pdb stops at breakpoint()"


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
@o.league_or_run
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
    league: Path | None,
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
    if os.name != "posix":
        raise ArenaError("debug needs Linux or macOS. On Windows, use WSL 2.")
    if pdb and sandbox not in (None, "none"):
        raise UsageError(f"--pdb cannot reach into a sandbox. Drop it, or --sandbox {sandbox}.")
    here = pdb or (sandbox or os.environ.get("CONQUIAN_SANDBOX", "")).lower() == "none"
    if here:
        _restart_with_fixed_hashes()

    from conquian_arena.api.options import limits_from
    from conquian_arena.author.debug.own_bot import as_in_game, check_path, own_bot, own_seat
    from conquian_arena.author.debug.printing import debug_session, show_output
    from conquian_arena.author.debug.rerun import Rerun, limits_of
    from conquian_arena.league.lookup import locate
    from conquian_arena.league.temporary_snapshot import temporary_snapshot
    from conquian_arena.referee.seat import Seat
    from conquian_arena.terminal.console import note
    from conquian_arena.workers.players import Players

    if here:
        check_path(bot)
    game, folder = locate(id, league, file)
    limits = limits_from({"move_time": move_time}, limits_of(game, folder))
    with temporary_snapshot(bot, entry) as (submission, snapshot):
        mine = own_seat(game, submission.name, seat)
        submission = as_in_game(submission, bot, game, mine)
        program = submission.program
        if listen and not program.command:
            raise UsageError("--listen is for a bot that has a command. For Python, use --pdb.")
        if pdb and program.command:
            raise UsageError("--pdb is for a Python bot. For any other debugger, use --listen.")
        if program.command or not here:
            from conquian_arena.author.debug.seated import SeatedRerun
            from conquian_arena.bot_process.by_hand import StartedByHand
            from conquian_arena.bot_process.starting import start_bot

            start: Callable[[], Seat]
            if listen:
                announce = partial(_ask_to_start, program.command)
                start = partial(StartedByHand, game.rules, limits, program.parameters, announce)
            else:
                box = Players(sandbox, folder).sandbox
                box.admit(program)
                start = partial(start_bot, box, program, snapshot, game.rules, limits)
                where = "with no sandbox" if here else "in the sandbox"
                how = "--listen waits for a debugger" if program.command else _PDB_STOPS
                note(f"Running {bot} {where}. If it is your own, {how}.")
            rerun = partial(SeatedRerun, start, show_output)
            raise Exit(debug_session(rerun, game, mine, post_mortem=False))
        own = own_bot(submission, snapshot)
        note(f"Running {bot} unsandboxed, in this process. It can do all that you can.")
        if game.forfeit and game.forfeit[:2] == (mine, "crash"):
            _go_on_in_a_child()
        status = debug_session(partial(Rerun, own, game, limits), game, mine, post_mortem=pdb)
    if threading.active_count() > 1:  # the bot's, which may never end
        sys.stdout.flush()
        os._exit(status)
    raise Exit(status)


def _ask_to_start(command: tuple[str, ...], target: str) -> None:
    from conquian_arena.terminal.console import say

    say(
        "Waiting for the bot. In its folder, start it under your debugger with this variable:\n"
        f"  CONQUIAN_ARENA={shlex.quote(target)} {shlex.join(command)}"
    )
    sys.stdout.flush()


def _restart_with_fixed_hashes() -> None:
    """As in the sandbox. The order of a set of strings is fixed when Python starts."""
    if os.environ.get("PYTHONHASHSEED") != "0":
        command = [sys.executable, "-P", "-m", "conquian_arena", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"})


def _go_on_in_a_child() -> None:
    """So that this process is left to say that the bot crashed."""
    from conquian_arena.terminal.console import say

    if child := os.fork():
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status < 0:
            say(f"\nThe fault came back (crash): {signal.strsignal(-status)}.")
        raise Exit(1 if status < 0 else status)
