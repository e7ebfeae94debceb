"""`conquian tournament` and `conquian match`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from conquian_arena.cli import options as o
from conquian_arena.errors import UsageError

commands = typer.Typer()

QUICK_EXAMPLES = ("random", "greedy", "counter")
SPRT_CAP = 5000  # deals

OutOption = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="Keep the league here, not in the cache folder."),
]
_BOT_HELP = "A .py file, a folder, a zip, or an example's name."


@commands.command()
def tournament(
    bots: Annotated[list[str] | None, typer.Argument(metavar="BOT", help=_BOT_HELP)] = None,
    deals: o.DealsOption = None,
    seed: o.SeedOption = None,
    jobs: o.JobsOption = None,
    rules: o.RulesOption = "classic",
    players: o.PlayersOption = None,
    scoring: o.ScoringOption = None,
    pickup: o.PickupOption = None,
    turnovers: o.TurnoversOption = None,
    target: o.TargetOption = None,
    max_rounds: o.MaxRoundsOption = None,
    move_time: o.MoveTimeOption = None,
    out: OutOption = None,
    sandbox: o.SandboxOption = o.SandboxName.auto,
    output_format: o.TableFormatOption = o.TableFormat.table,
) -> None:
    """Play a round robin and print its table.

    With no bots named, the quick examples play.
    """
    from conquian_arena.cli import running
    from conquian_arena.cli.choices import chosen_rules, chosen_settings
    from conquian_arena.league.run import Run
    from conquian_arena.ranking.standings import standings
    from conquian_arena.terminal.standings import show_standings

    game = chosen_rules(rules, players, scoring, pickup, turnovers, target, max_rounds)
    settings = chosen_settings(game, deals, move_time)
    # A table of four has a seat to spare, which a second greedy fills.
    examples = (*QUICK_EXAMPLES, "greedy")[: max(game.players, len(QUICK_EXAMPLES))]
    bots = bots or [f"example:{name}" for name in examples]
    with running.one_off_league(bots, settings, seed, out, sandbox) as (league, box, _):
        run = Run(league, settings.deals)
        running.play(league, run, running.local_crew(league, run, box, jobs))
        show_standings(standings(league.store.tallies.totals()), output_format)


@commands.command()
def match(
    first: Annotated[str, typer.Argument(metavar="BOT", help=_BOT_HELP)],
    second: Annotated[str, typer.Argument(metavar="OPPONENT", help="Another.")],
    more: Annotated[
        list[str] | None, typer.Argument(metavar="OTHER", help="Bots for a third and fourth seat.")
    ] = None,
    sprt: Annotated[
        bool,
        typer.Option(
            "--sprt",
            help="Stop as soon as a sequential test decides whether the first bot is stronger. "
            f"--deals is then the cap, by default {SPRT_CAP:,}.",
        ),
    ] = False,
    elo0: Annotated[float, typer.Option(help="--sprt fails a gain this small, in Elo.")] = 0,
    elo1: Annotated[float, typer.Option(help="--sprt passes a gain this large, in Elo.")] = 20,
    deals: o.DealsOption = None,
    seed: o.SeedOption = None,
    jobs: o.JobsOption = None,
    rules: o.RulesOption = "classic",
    players: o.PlayersOption = None,
    scoring: o.ScoringOption = None,
    pickup: o.PickupOption = None,
    turnovers: o.TurnoversOption = None,
    target: o.TargetOption = None,
    max_rounds: o.MaxRoundsOption = None,
    move_time: o.MoveTimeOption = None,
    out: OutOption = None,
    sandbox: o.SandboxOption = o.SandboxName.auto,
    output_format: o.TableFormatOption = o.TableFormat.table,
) -> None:
    """Play two bots and say which is stronger.

    With three or four players, name bots for the other seats too, or greedy fills them.
    """
    from conquian_arena.cli import running
    from conquian_arena.cli.choices import chosen_rules, chosen_settings
    from conquian_arena.league.run import Run
    from conquian_arena.league.stopping import StoppingRule
    from conquian_arena.ranking.match import match_summary
    from conquian_arena.ranking.sprt import Sprt
    from conquian_arena.terminal.console import note
    from conquian_arena.terminal.match import show_match

    game = chosen_rules(rules, players, scoring, pickup, turnovers, target, max_rounds)
    bots = [first, second, *(more or ())]
    if len(bots) > game.players:
        raise UsageError(
            f"A match of {game} has {game.players} seats, and you named {len(bots)} bots. "
            "To play them all, use `conquian tournament`."
        )
    if sprt and game.players > 2:
        raise UsageError("--sprt is a test for two players. Drop it, or drop --players.")
    test = Sprt(elo0, elo1) if sprt else None
    settings = chosen_settings(game, deals or (SPRT_CAP if sprt else None), move_time)
    if spare := game.players - len(bots):
        note(f"greedy fills the other {'seat' if spare == 1 else 'seats'}.")
        bots += ["example:greedy"] * spare
    with running.one_off_league(bots, settings, seed, out, sandbox) as (league, box, ids):
        run = Run(league, settings.deals, StoppingRule(test, ids[0]) if test else None)
        running.play(league, run, running.local_crew(league, run, box, jobs))
        summary = match_summary(league.store.tallies.totals(), ids[0], ids[1], test)
        show_match(summary, output_format)
        if summary.record.losses:
            # `games` turns to the newest run by itself, unless there is a league here.
            flag = o.league_flag(league.folder) if out or o.DEFAULT_LEAGUE.exists() else ""
            name = shlex.quote(summary.first.name)
            note(f"Its losses: conquian games --bot {name} --result loss{flag}")
