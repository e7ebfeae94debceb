"""`conquian review`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from conquian_arena.cli.games import FileOption
from conquian_arena.cli.options import (
    DEFAULT_LEAGUE,
    Format,
    FormatOption,
    LeagueOption,
    league_flag,
)
from conquian_arena.errors import ArenaError, UsageError

if TYPE_CHECKING:
    from conquian_arena.coach import Review

commands = typer.Typer()

SAMPLE = 100


@commands.command()
def review(
    subject: Annotated[
        str | None,
        typer.Argument(metavar="ID|NAME", help="The start of a game's id, or a bot's name."),
    ] = None,
    bot: Annotated[
        str | None, typer.Option(metavar="NAME", help="A bot, even if its name looks like an id.")
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"How many of a bot's games.  [default: {SAMPLE}]"),
    ] = None,
    league: LeagueOption = DEFAULT_LEAGUE,
    file: FileOption = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Find the costly moves of a game, or habits of a bot."""
    from conquian_arena.coach.sample import home_of
    from conquian_arena.league.folder import is_league

    wanted = (subject or bot or "").strip()
    if file is not None:
        if bot is not None or games is not None:
            raise UsageError("--file is for one game. A bot's habits are read from a league.")
        _review_game(wanted, league, file, output_format)
        return
    if not wanted or (subject is not None and bot is not None):
        raise UsageError(
            "Name one game or one bot: `conquian review ID` or `conquian review NAME`."
        )
    name = Path(wanted).stem if wanted.endswith(".py") else wanted
    # A league that was named is the only place to look for a bot: names recur, unlike ids.
    recent = league == DEFAULT_LEAGUE
    home = home_of(name, league, recent=recent)
    if home is None and bot is None and re.fullmatch("[0-9a-fA-F]+", wanted):
        if games is not None:
            raise UsageError(f"--games is for a bot, and no bot is called {wanted[:40]!r}.")
        _review_game(wanted, league, None, output_format)
    elif home is None and recent and not is_league(league):
        raise ArenaError(
            f"No recent run has a bot called {name[:40]!r}, and there is no league in {league}. "
            "Play some games with `conquian match`, or name a league with --league DIR."
        )
    else:
        _review_bot(name, home or league, games or SAMPLE, output_format)


def _review_game(prefix: str, league: Path, file: Path | None, output_format: Format) -> None:
    from conquian_arena.coach import review_game
    from conquian_arena.terminal.console import out, print_json
    from conquian_arena.terminal.review import show_review
    from conquian_arena.workbench.finding import locate

    game, folder = locate(prefix, league, file)
    reviewed = review_game(game)
    if folder:
        _keep(folder, [reviewed])
    if output_format is Format.json:
        print_json({"id": game.id, "bots": game.bots, "winner": game.winner, **reviewed.to_json()})
    else:
        show_review(out(), game, reviewed)
        if folder:
            _suggest("replay", game.id, folder)


def _review_bot(name: str, folder: Path, most: int, output_format: Format) -> None:
    from conquian_arena.coach import review_game
    from conquian_arena.coach.habits import habits
    from conquian_arena.coach.sample import Sample
    from conquian_arena.league.folder import League
    from conquian_arena.terminal.console import out, print_json
    from conquian_arena.terminal.progress import counting
    from conquian_arena.terminal.review import show_habits

    with League(folder) as league:
        sample = Sample(league, name, most)
        bot, reviews = sample.bot, []
        with counting("Reviewing", len(sample)) as show:
            for game in sample:
                reviews.append(review_game(game, seats=[game.bots.index(bot.name)]))
                show(len(reviews))
        found = habits(reviews)
        # The games to open are reviewed from both seats and kept, so their replays show the marks.
        examples = sorted({cost.game for cost in found.costs})
        _keep(folder, [review_game(league.store.games.find(id)[0]) for id in examples])
    if output_format is Format.json:
        print_json({"name": bot.name, "version": bot.version, **found.to_json()})
    else:
        show_habits(out(), bot, sample.played, found)
        if found.costs:
            _suggest("review", found.costs[0].game, folder)


def _keep(folder: Path, reviews: list["Review"]) -> None:
    """A league that cannot be written to can still be reviewed."""
    from conquian_arena.coach import keep
    from conquian_arena.terminal.console import note

    try:
        for reviewed in reviews:
            keep(folder, reviewed)
    except ArenaError as error:
        note(str(error))


def _suggest(command: str, game: str, folder: Path) -> None:
    from conquian_arena.league.recent import runs_folder
    from conquian_arena.terminal.console import say

    where = "" if folder.parent == runs_folder() else league_flag(folder)
    say(f"See it:  conquian {command} {game[:8]}{where}")
