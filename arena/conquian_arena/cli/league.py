"""`conquian init`, `submit` and `run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from conquian_arena.cli import options as o
from conquian_arena.errors import UsageError

if TYPE_CHECKING:
    from conquian_arena.hosting.cluster.scheduler import Scheduler
    from conquian_arena.hosting.crew import Crew
    from conquian_arena.league.folder import League
    from conquian_arena.league.run import Run

commands = typer.Typer()


@commands.command()
def init(
    folder: o.LeagueOption = o.DEFAULT_LEAGUE,
    deals: o.DealsOption = None,
    seed: o.SeedOption = None,
    rules: o.RulesOption = "classic",
    players: o.PlayersOption = None,
    scoring: o.ScoringOption = None,
    pickup: o.PickupOption = None,
    turnovers: o.TurnoversOption = None,
    target: o.TargetOption = None,
    max_rounds: o.MaxRoundsOption = None,
    move_time: o.MoveTimeOption = None,
) -> None:
    """Make a lasting league."""
    from conquian_arena.cli.choices import chosen_rules, chosen_settings
    from conquian_arena.league.folder import SETTINGS, League
    from conquian_arena.terminal.console import note

    game = chosen_rules(rules, players, scoring, pickup, turnovers, target, max_rounds)
    settings = chosen_settings(game, deals, move_time)
    with League.create(folder, settings, seed):
        note(f"Made a league: {game}, {settings.deals:,} deals a pairing. See {folder / SETTINGS}.")
    note(f"Next: conquian submit mybot.py random greedy counter{o.league_flag(folder)}")


@commands.command()
def submit(
    bots: Annotated[
        list[str],
        typer.Argument(metavar="BOT", help="A .py file, a folder, a zip, or an example's name."),
    ],
    name: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="NAME", help="The bot's name. A known name gets a new version."
        ),
    ] = None,
    entry: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The file that defines the bot, where several might."),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Let a new path bring a new version of a known name.")
    ] = False,
    folder: o.LeagueOption = o.DEFAULT_LEAGUE,
    sandbox: o.SandboxOption = o.SandboxName.auto,
    output_format: o.TableFormatOption = o.TableFormat.table,
) -> None:
    """Enter bots in the league.

    Each is tried in the sandbox first. The exit status is 1 if any was refused.
    """
    from conquian_arena.hosting.sandbox import choose
    from conquian_arena.league.folder import League
    from conquian_arena.league.submitting import Desk
    from conquian_arena.terminal.console import note
    from conquian_arena.terminal.entries import show_entries

    if name is not None and len(bots) > 1:
        raise UsageError(f"--name names one bot, and you gave {len(bots)}. Submit it by itself.")
    with League(folder) as league:
        desk = Desk(league, choose(sandbox, private=[folder]), update=update)
        entries = (desk.submit(bot, name=name, entry=entry) for bot in bots)
        statuses = show_entries(entries, output_format)
    if "accepted" in statuses:
        note(f"Next: conquian run{o.league_flag(folder)}")
    if "refused" in statuses:
        raise typer.Exit(1)


@commands.command()
def run(
    folder: o.LeagueOption = o.DEFAULT_LEAGUE,
    deals: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=10_000_000,
            help="Play up to N deals a pairing. A higher number is saved in league.toml.",
        ),
    ] = None,
    jobs: o.JobsOption = None,
    sandbox: o.SandboxOption = o.SandboxName.auto,
    address: Annotated[
        str | None,
        typer.Option(
            "--scheduler",
            metavar="ADDRESS",
            help="Play on the Dask cluster at tcp://HOST:PORT or tls://HOST:PORT. "
            "--jobs then counts bots on all of its workers.",
        ),
    ] = None,
    tls_ca_file: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", exists=True, dir_okay=False, help="The cluster's certificate authority."
        ),
    ] = None,
    tls_cert: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", exists=True, dir_okay=False, help="Your certificate for the cluster."
        ),
    ] = None,
    tls_key: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", exists=True, dir_okay=False, help="That certificate's private key."
        ),
    ] = None,
) -> None:
    """Play the games that the league lacks.

    Ctrl-C keeps the finished games, and the next run goes on from there.
    """
    from conquian_arena.cli import running
    from conquian_arena.hosting.sandbox import choose
    from conquian_arena.league import settings
    from conquian_arena.league.folder import SETTINGS, League
    from conquian_arena.league.run import Run
    from conquian_arena.terminal.console import note

    scheduler = _scheduler(address, tls_ca_file, tls_cert, tls_key)
    with League(folder) as league, league.running():
        usual = league.settings.deals
        pending = Run(league, deals or usual)
        if pending.bots:
            if scheduler:
                crew = _cluster_crew(scheduler, league, pending, sandbox, jobs)
            else:
                crew = running.local_crew(league, pending, choose(sandbox, private=[folder]), jobs)
            if deals and deals > usual:
                settings.write_deals(folder / SETTINGS, deals)
            running.play(league, pending, crew)
        else:
            note(f"Nothing to play: every pairing has its {deals or usual:,} deals.")
    note(f"Next: conquian table{o.league_flag(folder)}")


def _scheduler(address: str | None, *tls_files: Path | None) -> "Scheduler | None":
    if address is None:
        if any(tls_files):
            raise UsageError("The --tls options are for a cluster. Add --scheduler ADDRESS.")
        return None
    from conquian_arena.hosting.cluster.scheduler import Scheduler

    return Scheduler.parse(address, *tls_files)


def _cluster_crew(
    scheduler: "Scheduler", league: "League", pending: "Run", sandbox: str, jobs: int | None
) -> "Crew":
    from conquian_arena.hosting.cluster.crew import ClusterCrew
    from conquian_arena.hosting.cluster.parcels import Shelf
    from conquian_arena.league.intake import digest_of
    from conquian_arena.terminal.console import note

    shelf = Shelf(league.snapshots, digest_of)
    return ClusterCrew(scheduler, pending.bots, shelf, sandbox, jobs, note)
