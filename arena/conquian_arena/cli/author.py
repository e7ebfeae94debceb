"""`conquian new`, `check` and `debug`."""

import os
import shlex
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from conquian_arena.cli import options as o

if TYPE_CHECKING:
    from conquian_arena.league.intake import Submission

commands = typer.Typer()


class Language(StrEnum):
    python = "python"
    javascript = "javascript"


EntryOption = Annotated[
    str | None,
    typer.Option("--entry", metavar="FILE", help="The bot's file, if its folder leaves doubt."),
]


@commands.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to call the bot.")],
    language: Annotated[
        Language, typer.Option("--language", case_sensitive=False, help="What to write it in.")
    ] = Language.python,
) -> None:
    """Write a working bot to start from, and a test for it.

    Nothing is overwritten.
    """
    from conquian_arena.terminal.console import say
    from conquian_arena.workbench import starter

    python = language is Language.python
    files = starter.python_starter(name) if python else starter.javascript_starter(name)
    starter.write(files)
    first = next(iter(files))
    bot = shlex.quote(str(first if python else first.parent))
    bot = f"./{bot}" if bot.startswith("-") else bot
    say(f"Wrote {', '.join(map(str, files))}.\n\nNext:")
    if not python:
        say(f"  npm install --prefix {bot}")
    say(f"  conquian check {bot}\n  conquian match {bot} greedy")


@commands.command()
def check(
    bot: Annotated[
        str,
        typer.Argument(metavar="BOT", help="A .py file, a folder, a zip, or an example's name."),
    ],
    rules: Annotated[
        str | None,
        typer.Option("--rules", metavar="NAME", help="classic or rummy. [default: both]"),
    ] = None,
    players: o.PlayersOption = None,
    scoring: o.ScoringOption = None,
    pickup: o.PickupOption = None,
    turnovers: o.TurnoversOption = None,
    target: o.TargetOption = None,
    max_rounds: o.MaxRoundsOption = None,
    move_time: o.MoveTimeOption = None,
    entry: EntryOption = None,
    sandbox: o.SandboxOption = o.SandboxName.auto,
    output_format: o.FormatOption = o.Format.table,
) -> None:
    """Try a bot in the sandbox, and show its faults.

    It meets ordinary and awkward positions, and is measured against the limits. The exit status
    is 1 if it has a fault.
    """
    from conquian_arena.cli.choices import chosen_rules, chosen_settings
    from conquian_arena.hosting.sandbox import choose
    from conquian_arena.terminal import check as terminal
    from conquian_arena.workbench import checking

    options = (players, scoring, pickup, turnovers, target, max_rounds)
    has_options = any(option is not None for option in options)
    names = [rules] if rules is not None else ["rummy"] if has_options else ["classic", "rummy"]
    rule_sets = [chosen_rules(name, *options) for name in names]
    limits = chosen_settings(rule_sets[0], None, move_time).limits
    with _snapshot(bot, entry) as (submission, folder), terminal.check_progress() as tell:
        candidate = checking.Candidate(submission, folder, choose(sandbox), limits)
        findings = checking.check(candidate, rule_sets, tell)
    forfeited = [flaw.game for flaw in findings.flaws if flaw.game]
    kept = checking.keep(forfeited) if forfeited else None
    if output_format is o.Format.json:
        terminal.print_findings_json(findings, kept)
    else:
        debuggable = bool(submission.program.entry) and os.path.isabs(submission.source)
        terminal.show_findings(findings, bot, entry, kept, debuggable=debuggable)
    if findings.flaws:
        raise typer.Exit(1)


@commands.command()
def debug(
    id: Annotated[str, typer.Argument(metavar="ID", help="The game's id, or its first digits.")],
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="The path of your own .py file, folder or zip.")
    ],
    pdb: Annotated[bool, typer.Option("--pdb", help="Open the debugger at the fault.")] = False,
    seat: Annotated[
        str | None,
        typer.Option("--seat", metavar="N|NAME", help="Your bot's seat, if that is in doubt."),
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="EXPORT", help="Look for the game in this exported file."),
    ] = None,
    league: o.LeagueOption = o.DEFAULT_LEAGUE,
    move_time: Annotated[
        str | None,
        typer.Option(
            metavar="SECONDS",
            help="For one decision: 0.5, or 500ms. [default: the limit that a timeout broke, or 1]",
        ),
    ] = None,
    entry: EntryOption = None,
) -> None:
    """Run your bot on a recorded game, with no sandbox.

    It runs in this process on the same views and seeds, so a fault comes back and breakpoint()
    works. It can do all that you can: name only code that you trust. The exit status is 1 if it
    has a fault.
    """
    _hash_as_in_the_sandbox()

    from dataclasses import replace

    from conquian_arena.cli.choices import chosen_settings
    from conquian_arena.terminal.console import note
    from conquian_arena.terminal.debug import debug_session
    from conquian_arena.workbench.debugging import recorded_limits
    from conquian_arena.workbench.finding import find
    from conquian_arena.workbench.own_bot import check_path, own_bot, own_seat

    check_path(bot)
    game = find(id, league, file)
    limits = recorded_limits(game)
    if move_time is not None:
        limits = replace(
            limits, move_time=chosen_settings(game.rules, None, move_time).limits.move_time
        )
    with _snapshot(bot, entry) as (submission, folder):
        own = own_bot(submission, folder)
        mine = own_seat(game, submission.name, seat)
        note(f"Running {bot} unsandboxed, in this process. It can do all that you can.")
        if game.forfeit and game.forfeit[:2] == (mine, "crash"):
            _outlive_a_crash()
        status = debug_session(own, game, mine, limits, post_mortem=pdb)
    if threading.active_count() > 1:  # the bot's, which may never end
        sys.stdout.flush()
        os._exit(status)
    raise typer.Exit(status)


@contextmanager
def _snapshot(spec: str, entry: str | None) -> Iterator[tuple["Submission", Path]]:
    """The bot as a league with the default settings would take it in, and its folder."""
    from tempfile import TemporaryDirectory

    from conquian_arena.league.intake import take
    from conquian_arena.league.settings import Settings
    from conquian_arena.terminal.console import note

    with TemporaryDirectory(prefix="conquian-") as temporary:
        snapshots = Path(temporary).resolve()
        submission = take(
            spec, snapshots, entry=entry, max_bytes=Settings.max_bytes, max_files=Settings.max_files
        )
        for remark in submission.notes:
            note(f"{submission.name}: {remark}")
        yield submission, snapshots / submission.program.digest


def _hash_as_in_the_sandbox() -> None:
    """The order of a set of strings is fixed as Python starts, so start it again."""
    if os.environ.get("PYTHONHASHSEED") != "0":
        command = [sys.executable, "-P", "-m", "conquian_arena", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"})


def _outlive_a_crash() -> None:
    """Go on in a child process, so that something is left to say that the bot has killed it."""
    from conquian_arena.terminal.console import say

    if child := os.fork():
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status < 0:
            say(f"\nThe fault came back (crash): {signal.strsignal(-status)}.")
        raise typer.Exit(1 if status < 0 else status)
