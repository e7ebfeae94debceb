"""The `conquian` command."""

import atexit
import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from conquian_arena.cli import (
    author,
    doctor,
    games,
    league,
    one_off,
    play,
    results,
    review,
    roster,
    web,
)
from conquian_arena.errors import ArenaError, UsageError

app = typer.Typer(
    help="Write bots for the card game Conquian, play them in a sandbox, and rank them.",
    epilog="Start with `conquian tournament`, or `conquian new mybot`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # loading rich would double the time that --help takes
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (one_off, author, games, review, play, league, roster, results, web, doctor):
    app.add_typer(module.commands)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("conquian", version("conquian-arena"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the release.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Our matrices are small, and a pool of spinning threads would take CPU from the bots.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collections during imports and at exit find next to nothing, and slow a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # closed by the shell
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # any name prints, in any locale
    try:
        try:
            app(prog_name="conquian")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _drop_output()
        sys.exit(128 + signal.SIGPIPE)
    except (ArenaError, OSError) as error:
        from conquian_arena.terminal.console import note

        note(f"Error: {_wording(error)}")
        _drop_output()
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _wording(error: ArenaError | OSError) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


def _drop_output() -> None:
    """Or Python would try a stdout that has failed once more as it exits, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
