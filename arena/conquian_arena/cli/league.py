"""The commands for running a league."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from click.exceptions import Exit

import conquian_arena as api
from conquian_arena.cli import options as o
from conquian_arena.cli.messages import league_flag, note, say, show, stoppable_run, sum_up
from conquian_arena.errors import UsageError, quoted

_LISTED_PROBLEMS = 50


@click.command()
@o.league
@o.deals
@o.seed
@o.game()
def init(league: Path, **options: Any) -> None:
    """Make a lasting league."""
    from conquian_arena.league.folder import SETTINGS
    from conquian_arena.reports.words import count

    made = api.League.create(league, **options)
    deals = count(made.deals, "deal")
    note(f"Made a league: {made.rules}, {deals} a pairing. See {league / SETTINGS}.")
    note(f"Next: conquian submit mybot.py random greedy counter{league_flag(league)}")


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@click.option(
    "--name",
    metavar="NAME",
    help="The bot's name, or its entrant's. A known name gets a new version.",
)
@o.entry
@o.assignment
@click.option("--update", is_flag=True, help="Let a new path bring a new version of a known name.")
@click.option("--to", metavar="URL", help="Upload to a hosted league, with CONQUIAN_TOKEN set.")
@o.league
@o.sandbox
@o.format_or_csv
def submit(
    bots: tuple[str, ...], to: str | None, league: Path, format: str, **options: Any
) -> None:
    """Enter bots in the league.

    A BOT is a .py file, a notebook, a folder, an archive, or an example's name. Each is tried in
    the sandbox first. The exit status is 1 if any was refused.
    """
    from conquian_arena.terminal.entries import show_entry, show_submissions

    on_entry = show_entry if format == "table" else None
    if to is not None:
        if len(bots) > 1 or o.is_given("name"):
            raise UsageError("--to sends one bot, which plays under your alias. Give only that.")
        for name in ("update", "assignment", "league", "sandbox"):
            if o.is_given(name):
                raise UsageError(f"--{name} is for a league on this machine. With --to, drop it.")
    try:
        if to is None:
            submitted = api.League.open(league).submit(*bots, on_entry=on_entry, **options)
        else:
            submitted = api.submit(bots[0], to=to, entry=options["entry"])
    except api.Refused as refused:
        submitted = refused.result
    if to is not None and on_entry:
        on_entry(submitted.entries[0])
    show_submissions(submitted, format)
    statuses = {entry.status for entry in submitted.entries}
    if "accepted" in statuses and to is None:
        note(f"Next: conquian run{league_flag(league)}")
    if "refused" in statuses:
        raise Exit(1)


@click.command()
@o.league
@o.number("--deals", "Play up to N deals a pairing. A higher number is saved in league.toml.")
@o.against("Play the others against these bots only.")
@click.option(
    "--all-versions", is_flag=True, help="Play only the games that link old versions to today's."
)
@click.option(
    "--for",
    "time",
    metavar="TIME",
    help="Play this long, as 10m, and deepen if nothing is missing.",
)
@o.jobs
@o.sandbox
@o.cluster
def run(league: Path, **options: Any) -> None:
    """Play the games that the league lacks.

    Ctrl-C keeps the finished games, and the next run goes on from there.
    """
    from conquian_arena.records.runs import RunSummary

    opened = api.League.open(league)
    with stoppable_run() as (progress, stop):
        summary = opened.run(progress=progress, stop=stop, **options)
    if summary == RunSummary() and options["all_versions"]:
        note("Nothing to play: no old version can be linked any better.")
    elif summary == RunSummary():
        note(f"Nothing to play: every pairing has its {options['deals'] or opened.deals:,} deals.")
    else:
        sum_up(summary, league, own_bots=False)
    step = "table --all-versions" if options["all_versions"] else "table"
    if options["against"]:
        step = f"grades --against {quoted(options['against'])}"
    note(f"Next: conquian {step}{league_flag(league)}")


@click.command()
@o.league
@o.host
@o.port
@click.option("--https-cert", type=o.PATH, metavar="FILE", help="A certificate, to serve HTTPS.")
@click.option("--https-key", type=o.PATH, metavar="FILE", help="That certificate's key.")
@o.jobs
@o.sandbox
@o.cluster
def host(league: Path, **options: Any) -> None:
    """Take uploads from home, and play the games unattended.

    Entrants sign in with links from `conquian entrants invite`. Other commands keep working.
    """

    def ready(address: str) -> None:
        print(address, flush=True)
        note(f"Hosting {league}. Ctrl-C stops, and the next start goes on from there.")

    with suppress(KeyboardInterrupt):
        api.League.open(league).host(on_ready=ready, **options)


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@o.number("--top", "How many of the leaders play, unless you name the finalists.", default=8)
@click.option("--no-examples", is_flag=True, help="Leave out the example bots.")
@click.option("--knockout", is_flag=True, help="Play a seeded bracket, for an audience.")
@click.option("--again", is_flag=True, help="Deal anew for finalists who have had a final.")
@o.number("--deals", "Deals for each tie of a knockout. [default: the league's]")
@o.number("--games", "The most games to play. [default: five times a round robin of them]")
@click.option("--for", "time", metavar="TIME", help="The most time to play for, such as 10m.")
@o.league
@o.jobs
@o.sandbox
@o.cluster
@o.format_or_csv
def final(bots: tuple[str, ...], league: Path, format: str, **options: Any) -> None:
    """Settle the winner among the leaders, on fresh deals.

    Each plays the others until it is clearly out, or one has clearly won. The league's table stays
    as it is. The same command goes on with a final that was stopped, or shows a finished one.
    """
    opened = api.League.open(league)
    with stoppable_run() as (progress, stop):
        result = opened.final(*bots, progress=progress, stop=stop, **options)
    sum_up(result.run, league, own_bots=False, to_go_on="repeat the command")
    if result.run and not result.run.games:
        note(f"These finalists have played final {result.number}. To deal them another: --again")
    show(result, format)


@click.command()
@click.argument("new", type=o.PATH)
@o.league
def season(new: Path, league: Path) -> None:
    """Start a new season in the folder NEW.

    It has this league's settings, entrants and current bots, a new secret, and no games.
    """
    from conquian_arena.reports.words import count

    made = api.League.open(league).season(new)
    note(f"Made a league in {new}, with {count(len(made.bots().bots), 'bot')} and no games.")
    note(f"Next: conquian run{league_flag(new)}")


@click.command()
@o.league_or_address
@o.format_or_csv
def bots(league: Path | str | None, format: str) -> None:
    """List the league's bots and their versions."""
    show(api.League.open(league).bots(), format)


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@o.league
def retire(names: tuple[str, ...], league: Path) -> None:
    """Take bots out of play, and keep their games."""
    for name in api.League.open(league).retire(*names):
        say(f"{name} is retired. `conquian reinstate` brings it back with its games.")


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@o.league
def reinstate(names: tuple[str, ...], league: Path) -> None:
    """Undo a retirement, suspension or disqualification."""
    for name, was_out in api.League.open(league).reinstate(*names).items():
        say(f"{name} {'plays again, and its games count' if was_out else 'was playing already'}.")


@click.command()
@click.argument("out", type=o.PATH)
@o.league
def backup(out: Path, league: Path) -> None:
    """Copy the league to a new folder, even while it is in use."""
    api.League.open(league).backup(out)
    say(f"Copied the league to {out}. It holds the secret and everyone's code, so keep it private.")


@click.command()
@o.league_or_run
@o.number("--jobs", "Processes to check with. [default: all cores]")
@o.format
def verify(league: Path | None, jobs: int | None, format: str) -> None:
    """Referee every stored game again.

    It also checks the cards against the secret, the bots' snapshots, and the table's totals.
    """
    from conquian_arena.reports.words import count
    from conquian_arena.terminal.console import print_json

    checked = api.League.open(league).verify(jobs=jobs, progress=True)
    games, snapshots = count(checked.games, "game"), count(checked.snapshots, "snapshot")
    problems = checked.problems
    if format == "json":
        print_json(checked.to_dict())
    else:
        for problem in problems[:_LISTED_PROBLEMS]:
            say(problem)
        found = f"{len(problems):,} found wrong" if problems else "all is in order"
        say(f"Checked {games}, {snapshots} and the totals: {found}.")
    if problems:
        raise Exit(1)


@click.command()
@o.format
def doctor(format: str) -> None:
    """Try the sandbox's guards, and show which hold here."""
    from dataclasses import asdict

    from conquian._arena import COMPILED
    from conquian_arena.sandbox.checkup import check_up
    from conquian_arena.terminal.console import print_json
    from conquian_arena.terminal.doctor import show_findings

    findings = check_up()
    chosen = next((finding for finding in findings if finding.available), None)
    if format == "json":
        back_ends = [asdict(finding) for finding in findings]
        print_json(
            {"sandbox": chosen and chosen.name, "back_ends": back_ends, "compiled": COMPILED}
        )
    else:
        show_findings(findings, chosen, compiled=COMPILED)
    if not (chosen and chosen.sound):
        raise Exit(1)
