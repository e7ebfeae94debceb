"""`review`: what each move of a game was worth, or a bot's habits."""

from string import hexdigits
from typing import TYPE_CHECKING

from conquian_arena.api.arguments import public
from conquian_arena.api.connection import is_address
from conquian_arena.api.options import (
    AnyPath,
    ProgressOption,
    checked_number,
    path_or_none,
    watching,
)
from conquian_arena.errors import UsageError, argument, for_caller
from conquian_arena.league.lookup import means_a_game

if TYPE_CHECKING:
    from conquian_arena.coach.reviewing import BotReview, GameReview


@public
def review(
    subject: str | None = None,
    *,
    bot: str | None = None,
    games: int | None = None,
    league: AnyPath | None = None,
    file: AnyPath | None = None,
    progress: ProgressOption = False,
) -> "GameReview | BotReview":
    """`subject` is the start of a game's id, or a bot's name. `bot` is always a name.

    With neither, an export `file` gives its only game, or the habits of the bot that it is about.
    """
    # The coach loads NumPy, which the rest of the API does without.
    from conquian_arena.coach.exports import means_a_bot
    from conquian_arena.coach.reviewing import review_bot, review_by_id, review_exported_bot

    if is_address(league) and file is None:
        from conquian_arena.api.remote_league import RemoteLeague

        remote = RemoteLeague(league)
        is_id = subject is not None and set(subject) <= set(hexdigits)
        with (
            remote.exported_game(str(subject)) if is_id else remote.exported(subject or bot) as copy
        ):
            return review(subject, bot=bot, games=games, file=copy, progress=progress)
    folder, export = path_or_none(league), path_or_none(file)
    wanted = (subject or bot or "").strip()
    if not (wanted or export) or (subject is not None and bot is not None):
        raise UsageError(
            for_caller(
                command="Name one game or one bot: `conquian review ID` or `conquian review NAME`.",
                python="Name one game or one bot: `review(ID)` or `review(NAME)`.",
            )
        )
    if bot is not None or (games is not None and not wanted):
        of_a_game = False
    else:
        of_a_game = not means_a_bot(wanted, export) if export else means_a_game(wanted, folder)
    if of_a_game:
        if games is not None:
            raise UsageError(
                f"{argument('games')} is for a bot, and no bot is called {wanted[:40]!r}."
            )
        return review_by_id(wanted, folder, export)
    most = None if games is None else checked_number("games", games, 1, 10**9)
    with watching(progress, "Reviewing") as watch:
        if export:
            return review_exported_bot(wanted, export, most, watch)
        return review_bot(wanted, folder, most, watch)
