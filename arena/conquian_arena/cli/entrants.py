"""`conquian entrants` and its subcommands."""

from pathlib import Path
from typing import Any

import click

import conquian_arena as api
from conquian_arena.cli import options as o
from conquian_arena.cli.messages import say, show

_names = click.argument("names", nargs=-1, required=True, metavar="NAME...")
_id = click.option("--id", metavar="ID", help="Their student number.")
_email = click.option("--email", metavar="ADDRESS", help="Their address.")


@click.group(invoke_without_command=True)
@o.league
@o.format_or_csv
@click.pass_context
def entrants(context: click.Context, league: Path, format: str) -> None:
    """List or change the people and teams who own bots.

    A NAME is a real name, an alias, an id or an address.
    """
    if context.invoked_subcommand is None:
        show(api.League.open(league).entrants(), format)
        return
    o.pass_to_subcommand(context)


@entrants.command()
@_names
@_id
@_email
@o.league
@o.format_or_csv
def add(names: tuple[str, ...], league: Path, format: str, **options: Any) -> None:
    """Add people by name."""
    show(api.League.open(league).add_entrants(*names, **options), format)


@entrants.command("import")
@click.argument("file", type=o.PATH)
@click.option("--name", metavar="COLUMN", help="The column of names, or two as FIRST+LAST.")
@click.option("--id", metavar="COLUMN", help="The column of student numbers.")
@click.option("--email", metavar="COLUMN", help="The column of addresses.")
@click.option("--login", metavar="COLUMN", help="The column of logins.")
@click.option("--team", metavar="COLUMN", help="The column of teams.")
@click.option("--encoding", metavar="NAME", help="Such as cp1250, if names come out wrong.")
@click.option("--dry-run", is_flag=True, help="Show the old and new values, and change nothing.")
@o.league
@o.format_or_csv
def import_(file: Path, league: Path, format: str, **options: Any) -> None:
    """Add or update everyone on a class list.

    FILE is a CSV file from a course site or a spreadsheet. Its columns are found by their
    headings. Where that fails, give a COLUMN's heading or number, or "" for none.
    """
    show(api.League.open(league).import_entrants(file, **options), format)


@entrants.command()
@click.argument("entrant", metavar="NAME")
@click.argument("name", metavar="NEW_NAME")
@o.league
@o.format_or_csv
def rename(entrant: str, name: str, league: Path, format: str) -> None:
    """Change the real name of a person or a team."""
    show(api.League.open(league).edit_entrant(entrant, name=name), format)


@entrants.command()
@click.argument("entrant", metavar="NAME")
@click.option("--alias", metavar="ALIAS", help="The name that the public sees.")
@_id
@_email
@click.option("--bot", metavar="BOT", help="A bot in the league that is theirs, and has no owner.")
@o.league
@o.format_or_csv
def edit(entrant: str, league: Path, format: str, **options: Any) -> None:
    """Change an alias or an id, or give someone their bot."""
    show(api.League.open(league).edit_entrant(entrant, **options), format)


@entrants.command()
@click.argument("team")
@_names
@o.league
@o.format_or_csv
def team(team: str, names: tuple[str, ...], league: Path, format: str) -> None:
    """Put people in a team, which has one bot."""
    show(api.League.open(league).join_team(team, *names), format)


@entrants.command()
@_names
@o.league
@o.format_or_csv
def leave(names: tuple[str, ...], league: Path, format: str) -> None:
    """Take people out of their teams."""
    show(api.League.open(league).leave_team(*names), format)


@entrants.command()
@_names
@o.league
@o.format_or_csv
def disqualify(names: tuple[str, ...], league: Path, format: str) -> None:
    """Bar people or teams, until `conquian reinstate`."""
    show(api.League.open(league).disqualify(*names), format)


@entrants.command()
@_names
@click.option("--erase", is_flag=True, help="Delete their names, ids, code and logs, for good.")
@o.league
def remove(names: tuple[str, ...], league: Path, erase: bool) -> None:
    """Take out people who have left, or undo a team."""
    for name in api.League.open(league).remove_entrants(*names, erase=erase):
        say(f"{name} is no longer an entrant.")
    if erase:
        say("They are erased from the league, but not from any backup, export, site or feedback.")


@entrants.command()
@click.argument("name")
@click.argument("time", nargs=-1, required=True)
@o.assignment
@o.league
def extend(name: str, time: tuple[str, ...], assignment: str | None, league: Path) -> None:
    """Give one person or team until TIME, as 2027-03-06 17:00."""
    from conquian_arena.records.moments import format_moment

    opened = api.League.open(league)
    until = opened.extend(name, " ".join(time), assignment=assignment)
    assignment = assignment or opened.assignments().assignments[-1].name
    say(f"{name} has until {format_moment(until)} for assignment {assignment}.")


@entrants.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--add", is_flag=True, help="First add the names that are no entrant's.")
@click.option("--organiser", is_flag=True, help="Make the link to the organiser's page.")
@o.league
@o.format_or_csv
def invite(names: tuple[str, ...], league: Path, format: str, **options: Any) -> None:
    """Make personal links, for `conquian host`.

    A new link revokes that person's old one. With no NAME, it invites all who have none yet.
    """
    made = api.League.open(league).invite(*names, **options)
    if format == "table":
        say("\n".join(made.lines()))  # unwrapped, so that links can be copied
    else:
        show(made, format)
