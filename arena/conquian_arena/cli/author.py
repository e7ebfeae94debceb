"""`conquian new` and `check`."""

import shlex
from typing import Any

import click
from click.exceptions import Exit

from conquian_arena.cli import options as o


@click.command()
@click.argument("name")
@click.option(
    "--language",
    type=o.one_of("python", "javascript", "go", "cpp"),
    default="python",
    help="What to write it in. [default: python]",
)
def new(name: str, language: str) -> None:
    """Write a working bot to start from.

    Nothing is overwritten.
    """
    from conquian_arena.author import starter
    from conquian_arena.terminal.console import say

    python = language == "python"
    if language in ("go", "cpp"):
        files, build = starter.compiled_starter(name, language), "make -C"
    else:
        files = starter.python_starter(name) if python else starter.javascript_starter(name)
        build = "npm install --prefix"
    starter.write(files)
    first = next(iter(files))
    bot = shlex.quote(str(first if python else first.parent))
    bot = f"./{bot}" if bot.startswith("-") else bot
    say(f"Wrote {', '.join(map(str, files))}.\n\nNext:")
    if not python:
        say(f"  {build} {bot}")
    say(f"  conquian check {bot}\n  conquian match {bot} greedy")


@click.command()
@click.argument("bot")
@o.game(default_rules="both")
@click.option(
    "--league",
    type=o.PATH,
    metavar="DIR",
    help="Take the limits of this league, or of a league.toml. [default: ./league]",
)
@o.entry
@o.sandbox
@o.format
def check(bot: str, entry: str | None, sandbox: str | None, format: str, **options: Any) -> None:
    """Try a bot in the sandbox, and show its faults.

    BOT is a .py file, a folder, a zip, or an example's name. It meets ordinary and awkward
    positions, and is measured against the limits. The exit status is 1 if it has a fault.
    """
    from conquian_arena.api.check import check
    from conquian_arena.author.check.printing import check_progress, show_findings
    from conquian_arena.terminal.console import print_json

    with check_progress() as tell:
        findings = check(bot, entry=entry, sandbox=sandbox, progress=tell, **options)
    if format == "json":
        print_json(findings.to_dict())
    else:
        show_findings(findings, bot, entry)
    if findings.faults:
        raise Exit(1)
