"""Options that several commands share. Each has the name of the API's keyword argument."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)


class _FolderOrAddress(click.Path):
    """A Path, or else a hosted league's address as text, which a Path would mangle."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        from conquian_arena.api.connection import is_address

        return value if is_address(value) else Path(value)


LEAGUE = _FolderOrAddress()


def one_of(*words: str) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)


def number(flag: str, help: str, default: int | None = None) -> Callable[[Command], Command]:
    shown = default is not None
    return click.option(flag, type=int, metavar="N", help=help, default=default, show_default=shown)


def against(help: str, required: bool = False) -> Callable[[Command], Command]:
    """The flag may be repeated. The command gets all of its bots as one text, with commas."""
    return click.option(
        "--against",
        multiple=True,
        required=required,
        metavar="BOT[,BOT]",
        help=help,
        callback=lambda context, option, texts: ",".join(texts) if texts else None,
    )


def is_given(name: str) -> bool:
    """Whether the running command's option was typed, and is not just its default."""
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT


def _format(*formats: str) -> Callable[[Command], Command]:
    return click.option(
        "--format", type=one_of(*formats), default="table", help="How to print the result."
    )


format = _format("table", "json")
format_or_csv = _format("table", "json", "csv")
format_or_gradebook = _format("table", "json", "csv", "gradebook")
league = click.option(
    "--league",
    type=LEAGUE,
    default="league",
    metavar="DIR",
    help="The league's folder. [default: ./league]",
)
league_or_run = click.option(
    "--league",
    type=LEAGUE,
    metavar="DIR",
    help="The league's folder. [default: ./league, or else the newest match or tournament]",
)
league_or_address = click.option(
    "--league",
    type=LEAGUE,
    metavar="DIR|URL",
    help="The league's folder, or a hosted league's address, with CONQUIAN_TOKEN set. "
    "[default: ./league, or else the newest match or tournament]",
)
file = click.option(
    "--file", type=PATH, metavar="EXPORT", help="Read a file made by `conquian export`."
)
entry = click.option("--entry", metavar="FILE", help="The bot's file, if its folder leaves doubt.")
assignment = click.option(
    "--assignment", metavar="NAME", help="The assignment. [default: the latest]"
)
sandbox = click.option(
    "--sandbox",
    type=one_of("auto", "bubblewrap", "landlock", "none"),
    help="How bots are contained. With none they can do all that you can. "
    "[default: $CONQUIAN_SANDBOX, or auto]",
)
real_names = click.option(
    "--real-names", is_flag=True, help="Show entrants' real names, and not their aliases."
)
jobs = number("--jobs", "Bots thinking at once. [default: all cores]")
deals = number(
    "--deals",
    "Deals for each pair of bots, each played in every seat rotation. "
    "[default: 200 for classic, 20 for rummy]",
)
seed = click.option("--seed", help="Deal repeatable cards. Whoever knows it knows the cards.")
out = click.option(
    "--out", type=PATH, metavar="DIR", help="Keep the league here, not in the cache folder."
)
host = click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Where to listen. 0.0.0.0 lets the network in.",
)
port = number("--port", "0 picks a free one.", default=8040)


def game(default_rules: str = "classic") -> Callable[[Command], Command]:
    """The rules and the limits: the keys of `GameOptions`."""
    return _all_of(
        click.option(
            "--rules", metavar="NAME", help=f"classic or rummy. [default: {default_rules}]"
        ),
        number("--players", "rummy: 2, 3 or 4. [default: 2]"),
        click.option(
            "--scoring", metavar="NAME", help="rummy: deadwood (default), cards or single."
        ),
        click.option("--pickup", metavar="NAME", help="rummy: pair (default), any or second."),
        number("--turnovers", "rummy: new stocks in a round, 0 to 5. [default: 2]"),
        number("--target", "rummy: the winning total. [default: 100, 10 or 3 by scoring]"),
        number("--max-rounds", "rummy: rounds at most. [default: 50]"),
        click.option(
            "--move-time", metavar="SECONDS", help="For one decision: 0.5, or 500ms. [default: 1]"
        ),
        click.option("--start-time", metavar="SECONDS", help="For starting up. [default: 10]"),
        click.option("--memory", metavar="SIZE", help="For a bot: 512MiB, or 2GB. [default: 1GiB]"),
    )


def _all_of(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def cluster(command: Command) -> Command:
    pem = click.Path(exists=True, dir_okay=False)
    return _all_of(
        click.option(
            "--scheduler",
            metavar="ADDRESS",
            help="Play on the Dask cluster at tcp://HOST:PORT or tls://HOST:PORT. "
            "--jobs then counts bots on all of its workers.",
        ),
        click.option("--tls-ca-file", type=pem, help="The cluster's certificate authority."),
        click.option("--tls-cert", type=pem, help="Your certificate for the cluster."),
        click.option("--tls-key", type=pem, help="That certificate's private key."),
    )(command)


def pass_to_subcommand(context: click.Context) -> None:
    """Let a group's options be given before its subcommand as well as after it."""
    given = {name: value for name, value in context.params.items() if is_given(name)}
    context.default_map = {str(context.invoked_subcommand): given}
