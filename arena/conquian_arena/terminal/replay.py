"""A replay: stepped through on a terminal, and printed whole in a pipe."""

from conquian_arena.coach import Review
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.frames import frames
from conquian_arena.terminal.cards import Painter
from conquian_arena.terminal.commentary import Commentary, print_whole
from conquian_arena.terminal.console import out
from conquian_arena.terminal.keyboard import interactive
from conquian_arena.terminal.stepper import step_through


def show_replay(game: GameRecord, seat: int | None, review: Review | None) -> None:
    console = out()
    painter = Painter(console, game.rules, game.bots)
    commentary = Commentary(painter, game, frames(game, seat), seat, review)
    if interactive(console):
        step_through(commentary)
    else:
        print_whole(commentary)
