"""The `conquian` command."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

import click

from conquian_arena.cli import author, course, entrants, games, league, results
from conquian_arena.cli.messages import INTERRUPTED, note, printing_notes
from conquian_arena.errors import ArenaError, UsageError, called_from

_SERVERS = {"host", "play", "serve"}
_BROKEN_PIPE = 141
_SECTIONS = {
    "To write a bot": [
        author.new,
        author.check,
        author.match,
        author.tournament,
        author.sweep,
        author.play,
    ],
    "To find out why it loses": [games.games, games.replay, games.review, games.debug],
    "To run a league": [
        league.init,
        league.submit,
        league.run,
        league.host,
        results.kit,
        league.final,
        league.season,
        league.bots,
        league.retire,
        league.reinstate,
        league.backup,
        league.verify,
        league.doctor,
    ],
    "To run a course": [
        entrants.entrants,
        course.assignments,
        course.collect,
        course.undo,
        course.grades,
        course.feedback,
        course.similar,
    ],
    "To read and publish the results": [results.table, results.export, results.site, results.serve],
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{c.name:{width}}", c.get_short_help_str(limit=70)) for c in commands]
                )


@click.group(
    cls=_Commands,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    epilog="Start with `conquian tournament`, or `conquian new mybot`.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(
    package_name="conquian-arena", message="conquian %(version)s", help="Show the release."
)
def app() -> None:
    """Write bots for the card game Conquian, play them in a sandbox, and rank them."""


def main() -> None:
    # Our matrices are small, and a pool of spinning threads would take CPU from the bots.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collections during imports and at exit find next to nothing, and slow a short command.
    # A server needs them, since each request leaves cycles behind.
    if not _SERVERS.intersection(sys.argv[1:2]):
        gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Ending by an exception removes temporary folders, and leaves no submission half done.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # closed by the shell
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe or a file its old code page, which lacks most characters.
            encoding = "utf-8" if sys.platform == "win32" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")  # any name prints
    if status := run_command():
        # Or Python would try a stdout that has failed once more as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


def run_command(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    try:
        try:
            with printing_notes(), called_from("command"):
                return app.main(arguments, "conquian", standalone_mode=False) or 0
        finally:
            sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except (ArenaError, OSError) as error:
        if _is_broken_pipe(error):
            return _BROKEN_PIPE
        note(f"Error: {_wording(error)}")
        return 2 if isinstance(error, UsageError) else 1


def _is_broken_pipe(error: Exception) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and not error.filename:
        return error.errno in (errno.EPIPE, errno.EINVAL)  # it reports a closed pipe as either
    return isinstance(error, BrokenPipeError)


def _wording(error: ArenaError | OSError) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
