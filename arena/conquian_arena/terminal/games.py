"""A list of games."""

from conquian_arena.reports.listing import GameList
from conquian_arena.reports.words import SHORT_ID
from conquian_arena.terminal.console import note
from conquian_arena.terminal.results import show_result


def show_games(games: GameList, format: str, flag: str) -> None:
    """`flag` is what `conquian replay` needs to find these games."""
    show_result(games, format)
    readable = bool(games) and format == "table"
    if readable:
        print()
    if len(games) < games.total:
        note(f"These are the first {len(games):,} of {games.total:,}. --limit 0 lists them all.")
    if readable:
        note(f"See one:  conquian replay {games[0].id[:SHORT_ID]}{flag}")
