"""The commands for running a course, other than `entrants`."""

from pathlib import Path
from typing import Any

import click
from click.exceptions import Exit

import conquian_arena as api
from conquian_arena.cli import options as o
from conquian_arena.cli.messages import INTERRUPTED, league_flag, note, say, show, stoppable_run
from conquian_arena.errors import UsageError, quoted

_deadline = click.option("--deadline", metavar="TIME", help='As "2027-03-06 17:00".')


@click.group(invoke_without_command=True)
@o.league
@o.format_or_csv
@click.pass_context
def assignments(context: click.Context, league: Path, format: str) -> None:
    """List, start or change assignments.

    A new download starts one by itself. Add it first to give it a name or a deadline.
    """
    if context.invoked_subcommand is None:
        show(api.League.open(league).assignments(), format)
    else:
        o.pass_to_subcommand(context)


@assignments.command()
@click.argument("name")
@_deadline
@o.league
@o.format_or_csv
def add(name: str, deadline: str | None, league: Path, format: str) -> None:
    """Start the next assignment."""
    show(api.League.open(league).add_assignment(name, deadline=deadline), format)


@assignments.command()
@click.argument("assignment", metavar="NAME")
@click.option("--name", metavar="NEW_NAME", help="What to call it.")
@_deadline
@o.league
@o.format_or_csv
def edit(assignment: str, league: Path, format: str, **options: Any) -> None:
    """Change an assignment's name or deadline."""
    show(api.League.open(league).edit_assignment(assignment, **options), format)


@click.command()
@o.league
@o.format_or_csv
def undo(league: Path, format: str) -> None:
    """Take back the latest collect or import.

    What was uploaded, submitted or edited since then stands. Repeat it to go further back.
    """
    show(api.League.open(league).undo(), format)


@click.command()
@click.argument("download", type=o.PATH)
@click.option(
    "--assignment", metavar="NAME", help="Add to this one, or start it. [default: as it shows]"
)
@click.option("--dry-run", is_flag=True, help="Try everything, and change nothing.")
@click.option("--late", is_flag=True, help="Mark all that is new in this download as late.")
@click.option(
    "--match",
    multiple=True,
    metavar="SENDER=NAME",
    help="Say which entrant a sender is, or `new`. It is remembered.",
)
@click.option(
    "--entry",
    multiple=True,
    metavar="SENDER=FILE",
    help="Say which of a sender's files is the bot. It is remembered.",
)
@click.option("--regroup", is_flag=True, help="Give the assignment the teams of today.")
@click.option("--skip", multiple=True, metavar="SENDER", help="Leave a hand-in out this time.")
@click.option(
    "--layout",
    metavar="NAME",
    help="moodle, canvas, blackboard, brightspace, gradescope, github or folders. "
    "[default: as the names show]",
)
@o.league
@o.sandbox
@o.format_or_csv
def collect(
    download: Path,
    match: tuple[str, ...],
    entry: tuple[str, ...],
    league: Path,
    format: str,
    **options: Any,
) -> None:
    """Take in a course site's whole download.

    DOWNLOAD is the zip or folder from Moodle, Canvas, Blackboard, Brightspace or Gradescope, or a
    folder with a folder or a clone for each entrant. The exit status is 1 if a hand-in was refused
    or unmatched.
    """
    from conquian_arena.course.collection import show_collected, summary

    options["match"] = _by_sender(match, "--match takes SENDER=NAME")
    options["entry"] = _by_sender(entry, "--entry takes SENDER=FILE")
    on_entry = show_collected if format == "table" else None
    opened = api.League.open(league)
    collected = opened.collect(download, on_entry=on_entry, **options)
    if format != "table":
        show(collected, format)
    note(summary(collected))
    statuses = {row.status for row in collected.entrants}
    if statuses & {"new", "updated", "late"} and not collected.dry_run:
        is_latest = opened.assignments().assignments[-1].name == collected.assignment
        which = "" if is_latest else f" --assignment {quoted(collected.assignment)}"
        note(f"Next: conquian grades --against greedy,counter{which}{league_flag(league)}")
    if statuses & {"refused", "unmatched"}:
        raise Exit(1)


def _by_sender(given: tuple[str, ...], usage: str) -> dict[str, str]:
    for text in given:
        if "=" not in text:
            raise UsageError(f"{usage}, and {text[:60]!r} has no =.")
    return {sender: value for sender, _, value in (text.rpartition("=") for text in given)}


@click.command()
@o.against("The baselines to beat. [default: those of --marks]")
@o.assignment
@o.number("--deals", "Deals against each baseline. [default: the league's]")
@click.option(
    "--marks",
    multiple=True,
    metavar="BOT=MARK[,...]",
    help="The mark for clearly beating each baseline. An entrant gets the highest, or 0.",
)
@o.jobs
@o.league
@o.sandbox
@o.format_or_gradebook
def grades(league: Path, marks: tuple[str, ...], format: str, **options: Any) -> None:
    """Score every entrant against baselines.

    It first plays the games that are missing, on deals that are the same for everyone.
    --format gradebook prints the marks as a file for Canvas or Moodle to import.
    """
    from conquian_arena.course.grades import remarks
    from conquian_arena.records.runs import RunEnding
    from conquian_arena.reports.words import count, duration

    if format == "gradebook" and not marks:
        raise UsageError("--format gradebook needs marks. Add them, as in --marks greedy=100.")
    options["marks"] = ",".join(marks) if marks else None
    with stoppable_run() as (progress, stop):
        graded = api.League.open(league).grades(progress=progress, stop=stop, **options)
    if graded.run and graded.run.ending is RunEnding.STOPPED:
        note("Stopped. The finished games are kept, and the same command goes on from there.")
        raise Exit(INTERRUPTED)
    if graded.run and graded.run.games:
        note(f"Played {count(graded.run.games, 'game')} in {duration(graded.run.seconds)}.")
    if format == "gradebook":
        show(graded.gradebook(), "csv")
    else:
        show(graded, format)
    if format != "table":
        for remark in remarks(graded):
            note(str(remark))


@click.command()
@click.argument("out", type=o.PATH)
@o.assignment
@o.league
@o.format_or_csv
def feedback(out: Path, league: Path, format: str, **options: Any) -> None:
    """Write each entrant a private folder.

    OUT is a new folder, or one that this command wrote. Each entrant gets a page on their refusal
    or their results, and their games for `debug` and `replay`.
    """
    show(api.League.open(league).feedback(out, progress=True, **options), format)


@click.command()
@click.option(
    "--starter", multiple=True, metavar="BOT", help="Code that you handed out, to be left out."
)
@o.assignment
@o.league
@o.sandbox
@o.format_or_csv
def similar(league: Path, format: str, **options: Any) -> None:
    """Point out bots that share code or moves.

    It gives evidence to read, and accuses nobody. It also lists the unchanged starters.
    """
    from conquian_arena.course.similar.report import where_to_read

    found = api.League.open(league).similar(progress=True, **options)
    show(found, format)
    for line in where_to_read(found) if format == "table" else ():
        say(line)
