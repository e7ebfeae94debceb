"""`conquian play`."""

from typing import TYPE_CHECKING, Annotated

import typer

from conquian_arena.cli import options as o
from conquian_arena.errors import UsageError

if TYPE_CHECKING:
    from conquian_arena.workbench.sitting import Sitting

commands = typer.Typer()

LAST_GAME = "last-play.jsonl"


@commands.command()
def play(
    bot: Annotated[
        str,
        typer.Argument(metavar="BOT", help="A .py file, a folder, a zip, or an example's name."),
    ],
    seat: Annotated[int, typer.Option(metavar="N", help="Your seat. Seat 0 leads.")] = 0,
    seed: o.SeedOption = None,
    rules: o.RulesOption = "classic",
    players: o.PlayersOption = None,
    scoring: o.ScoringOption = None,
    pickup: o.PickupOption = None,
    turnovers: o.TurnoversOption = None,
    target: o.TargetOption = None,
    max_rounds: o.MaxRoundsOption = None,
    move_time: o.MoveTimeOption = None,
    sandbox: o.SandboxOption = o.SandboxName.auto,
) -> None:
    """Play a game against a bot yourself.

    With three or four players, the bot takes all the other seats. You have no clock.
    """
    import secrets
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from conquian_arena.cli.choices import chosen_rules, chosen_settings
    from conquian_arena.hosting.sandbox import choose
    from conquian_arena.league.intake import take
    from conquian_arena.terminal.console import note
    from conquian_arena.terminal.keyboard import exiting_on_signals
    from conquian_arena.workbench.sitting import Sitting

    game = chosen_rules(rules, players, scoring, pickup, turnovers, target, max_rounds)
    settings = chosen_settings(game, None, move_time)
    if not 0 <= seat < game.players:
        raise UsageError(f"There is no seat {seat}. In {game} they are 0 to {game.players - 1}.")
    with exiting_on_signals(), TemporaryDirectory(prefix="conquian-") as folder:
        snapshots = Path(folder)
        taken = take(bot, snapshots, max_bytes=settings.max_bytes, max_files=settings.max_files)
        for remark in taken.notes:
            note(f"{taken.name}: {remark}")
        box = choose(sandbox)
        box.admit(taken.program)
        seed = secrets.token_hex(6) if seed is None else seed
        _sit(Sitting(taken, snapshots, box, game, settings.limits, seat, seed))


def _sit(sitting: "Sitting") -> None:
    import shlex

    from conquian_arena.league.recent import runs_folder
    from conquian_arena.records.export import export_line
    from conquian_arena.terminal.cards import Painter
    from conquian_arena.terminal.console import note, out
    from conquian_arena.terminal.player import Player, Quit

    player = Player(Painter(out(), sitting.rules, sitting.names), sitting.seat)
    again = f"To be dealt these cards again, add --seed {shlex.quote(sitting.seed)}"
    try:
        game = sitting.play(player, player.welcome)
    except Quit:
        note(f"You left the game. {again}")
        return
    except SystemExit:
        note(f"\nYou left the game. {again}")
        raise
    player.game_over(game)
    note(f"\n{again}")
    path = runs_folder().with_name(LAST_GAME)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(export_line(game) + "\n")
    except OSError as error:
        note(f"The game could not be kept in {path}: {error.strerror}.")
    else:
        note(f"See it with all the cards:  conquian replay {shlex.quote(str(path))}")
