"""`conquian play`: a person's game on their own machine, in the terminal or in a browser."""

import os
import sys
import webbrowser
from contextlib import closing, suppress
from threading import Thread

from conquian_arena.errors import quoted
from conquian_arena.league.recent import keep_games
from conquian_arena.play.game import HumanGame
from conquian_arena.play.game_room import Caps, GameRoom
from conquian_arena.play.lessons import remembering_tutor
from conquian_arena.play.opponents import LocalOpponents, Opponent
from conquian_arena.play.terminal_player import Quit, TerminalPlayer
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.frames import frames
from conquian_arena.terminal.cards import Painter
from conquian_arena.terminal.commentary import ending
from conquian_arena.terminal.console import note, out


def play_in_terminal(game: HumanGame, opponent: Opponent, teach: bool | None) -> None:
    with remembering_tutor(afresh=teach is True) as tutor:
        painter = Painter(out(), game.rules, game.names(opponent.bot.name))
        player = TerminalPlayer(painter, game.seat, None if teach is False else tutor)
        try:
            record = game.play(player, opponent, player.welcome)
        except Quit:
            note(f"You left the game. {_again(game)}")
            return
        except SystemExit:
            note(f"\nYou left the game. {_again(game)}")
            raise
        player.game_over(record)
    _keep(game, record)


def play_in_browser(
    game: HumanGame, opponent: Opponent, teach: bool | None, port: int | None
) -> None:
    from conquian_arena.play import local_server  # the terminal does without a web server
    from conquian_arena.web import server

    def report(game: HumanGame, outcome: GameRecord | Exception) -> None:
        if isinstance(outcome, Exception):
            note(f"Error: {outcome}")
            return
        painter = Painter(out(), game.rules, outcome.bots)
        painter.print(ending(painter, outcome, frames(outcome)[-1]))
        _keep(game, outcome)

    opponent.seat(game.rules).close()  # a bot that cannot start is an error now, not on the page
    caps = Caps(games=4, games_each=4, idle_time=60 * 60)
    with (
        local_server.listen(port) as listener,
        closing(GameRoom(game.rules, LocalOpponents(opponent), caps, report)) as room,
    ):
        first = room.start(local_server.OWNER, opponent.bot.name, game.seat, game.seed)
        lessons = "" if teach is None else f"#teach={'all' if teach else 'none'}"
        address = f"{server.address_of(listener)}play/{first.id}.html{lessons}"
        print(address, flush=True)
        note("Open that address to play. Ctrl-C stops.")
        _open_in_browser(address)
        with suppress(SystemExit):  # Ctrl-C is the usual way to stop
            server.run(local_server.application(room), listener)


def _open_in_browser(address: str) -> None:
    # With no desktop, Python would start a text browser in this terminal.
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & {*os.environ}
    if desktop and sys.stdout.isatty():
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()  # it may not return


def _keep(game: HumanGame, record: GameRecord) -> None:
    note(f"\n{_again(game)}")
    if path := keep_games("last-play.jsonl", [record]):
        note(f"See it with all the cards:  conquian replay {quoted(path)}")


def _again(game: HumanGame) -> str:
    return f"To be dealt these cards again, add --seed {quoted(game.seed)}"
