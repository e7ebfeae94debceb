"""Reviews of stored or exported games: of one, or of a sample of a bot's."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from conquian import Rules
from conquian._arena import rule_set
from conquian_arena.coach.exports import ExportedBot, games_of
from conquian_arena.coach.habits import Habits, habits
from conquian_arena.coach.judge import review_game
from conquian_arena.coach.kept import keep, saved
from conquian_arena.coach.review import Review
from conquian_arena.errors import ArenaError, log
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.lookup import DEFAULT_LEAGUE, find_league, locate, refereed
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.games import GameRecord
from conquian_arena.records.runs import Progress, counter
from conquian_arena.store import Selection
from conquian_arena.workers.batches import map_on_cores


class GameReview(NamedTuple):
    game: GameRecord
    review: Review
    folder: Path | None  # of its league

    def to_dict(self) -> dict[str, Any]:
        game = self.game
        facts = {"id": game.id, "bots": list(game.bots), "winner": game.winner}
        return facts | self.review.to_json()


class BotReview(NamedTuple):
    bot: BotVersion | ExportedBot
    played: int  # games, of which a sample was reviewed
    habits: Habits
    folder: Path | None  # of its league
    rules: Rules

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.bot.name, "version": self.bot.version, **self.habits.to_json()}


def review_by_id(id: str, league: Path | None, file: Path | None) -> GameReview:
    game, folder = locate(id, league, file)
    review = review_game(game)
    if folder:
        _keep(folder, [review])
    return GameReview(game, review, folder)


def review_bot(
    name: str, folder: Path | None, most: int | None, watch: Callable[[Progress], None]
) -> BotReview:
    """Review up to `most` games of a bot's current version. A league always gives the same ones."""
    with LeagueFolder(find_league(folder, name)) as league:
        bot, games = league.current(name), league.store.games
        rules, selection = league.store.facts.rules(), Selection(bots=[bot.id])
        if not (played := games.count(selection)):
            raise ArenaError(
                f"Version {bot.version} of {bot.name} has no games to review yet. "
                "Play some with `conquian run`."
            )
        picks = _picks(played, most, rules)
        sample = (next(games.select(selection, skip=pick)) for pick in picks)
        found = _habits_of(bot.name, sample, counter(len(picks), watch))
        # Each habit's worst game is reviewed from every seat and kept, for its replay to show.
        worst = sorted({cost.game for cost in found.costs})
        _keep(league.folder, [review_game(games.find(id)[0]) for id in worst])
        return BotReview(bot, played, found, league.folder, rules)


def review_exported_bot(
    name: str | None, file: Path, most: int | None, watch: Callable[[Progress], None]
) -> BotReview:
    """As `review_bot`, for a bot's newest version in an export; by default, the export's owner."""
    bot, games = games_of(name, file)
    rules = games[0].game().rules
    picks = _picks(len(games), most, rules)
    sample = (refereed(games[pick]) for pick in picks)
    found = _habits_of(bot.name, sample, counter(len(picks), watch))
    return BotReview(bot, len(games), found, None, rules)


def kept_review(game: GameRecord, folder: Path | None) -> Review | None:
    return saved(folder or DEFAULT_LEAGUE, game.id)


def _picks(played: int, most: int | None, rules: Rules) -> list[int]:
    size = min(most or rule_set(rules).review_games, played)
    return sorted(Random(0).sample(range(played), size))


def _habits_of(name: str, games: Iterable[GameRecord], done: Callable[[int], None]) -> Habits:
    reviews = []
    for review in map_on_cores(partial(_review_for, name), iter(games), jobs=None):
        reviews.append(review)
        done(len(reviews))
    return habits(reviews)


def _review_for(name: str, game: GameRecord) -> Review:
    return review_game(game, seats=[game.bots.index(name)])


def _keep(folder: Path, reviews: Iterable[Review]) -> None:
    """A league that cannot be written to can still be reviewed."""
    try:
        for review in reviews:
            keep(folder, review)
    except ArenaError as error:
        log.info("%s", error)
