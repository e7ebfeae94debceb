"""The games that people are playing on one server. They live in memory, outside any league."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock
from typing import NamedTuple

from conquian import Rules
from conquian_arena.coach import Review, review_game
from conquian_arena.errors import ArenaError, UsageError
from conquian_arena.play.game import HumanGame
from conquian_arena.play.opponents import Opponents
from conquian_arena.play.running_game import Outcome, RunningGame
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.words import count

_ENDED_KEPT = 5  # of each owner's finished games, and of their unfinished ones


class Caps(NamedTuple):
    games: int = 8  # in progress at once; each holds a process for each of the bot's seats
    games_each: int = 2  # for one owner
    idle_time: float = 20 * 60  # seconds to answer, after which the game is closed


class Full(ArenaError):
    """A cap is reached. The text is for the person."""


class GameRoom:
    """`report` hears how each game ended or failed, from that game's thread.

    `rules` and `caps` may be replaced. Games in progress keep their own.
    """

    def __init__(
        self,
        rules: Rules,
        opponents: Opponents,
        caps: Caps,
        report: Callable[[HumanGame, Outcome], None],
        reviewer: Callable[[GameRecord], Review] = review_game,
    ) -> None:
        self.rules = rules
        self.opponents = opponents
        self.caps = caps
        self._report = report
        self._games: dict[str, RunningGame] = {}  # by id, the oldest first
        self._reviewer = reviewer
        self._reviews: dict[str, Future[Review]] = {}  # by the id of the game
        # One at a time, so that reviews take at most one core from a league's games.
        self._reviewing = ThreadPoolExecutor(1, "review")
        self._lock = Lock()

    def start(self, owner: str, opponent: str, seat: int, seed: str | None = None) -> RunningGame:
        return self._start(owner, opponent, HumanGame(self.rules, seat, seed))

    def start_from_next_seat(self, old: RunningGame) -> RunningGame:
        """The same deal again. Not while it is being played, which would show hidden cards."""
        if not old.ended:
            raise UsageError("Finish this game before you play its deal from another seat.")
        rules, seat = old.game.rules, old.game.seat + 1
        game = HumanGame(rules, seat % rules.players, old.game.seed)
        return self._start(old.owner, old.opponent, game)

    def _start(self, owner: str, opponent: str, game: HumanGame) -> RunningGame:
        if opponent not in self.opponents.names():
            raise UsageError(f"There is no bot called {opponent[:60]!r} to play here.")
        with self._lock:
            self._check_caps(owner)
            self._forget_old_games(owner)
            new = RunningGame(
                game, owner, opponent, self.opponents, self.caps.idle_time, self._report
            )
            self._games[new.id] = new
        return new

    def games_of(self, owner: str) -> dict[str, RunningGame]:
        """By id, the newest first. There is no other way to a game."""
        with self._lock:
            return {id: game for id, game in reversed(self._games.items()) if game.owner == owner}

    def review(self, running: RunningGame) -> Future[Review]:
        """The coach's word on every seat's moves. One that failed is tried again."""
        if (record := running.status.record) is None:
            raise UsageError("A game has a review only once it is played to the end.")
        with self._lock:
            last = self._reviews.get(running.id)
            if last is None or (last.done() and (last.cancelled() or last.exception())):
                self._reviews[running.id] = self._reviewing.submit(self._reviewer, record)
            return self._reviews[running.id]

    def close(self) -> None:
        """End every game, and wait until its bots are gone."""
        with self._lock:
            games = list(self._games.values())
        self._reviewing.shutdown(wait=False, cancel_futures=True)
        for game in games:
            game.leave()
        for game in games:
            game.join()

    def _forget_old_games(self, owner: str) -> None:
        """Only a game that its owner has played to the end can push out one with a replay."""
        ended = [game for game in self._games.values() if game.ended and game.owner == owner]
        finished = [game for game in ended if game.status.record]
        unfinished = [game for game in ended if not game.status.record]
        for game in (*finished[:-_ENDED_KEPT], *unfinished[:-_ENDED_KEPT]):
            del self._games[game.id]
            self._reviews.pop(game.id, None)

    def _check_caps(self, owner: str) -> None:
        owners = [game.owner for game in self._games.values() if not game.ended]
        if (own := owners.count(owner)) >= self.caps.games_each:
            which = "it" if own == 1 else "one"
            raise Full(f"You have {count(own, 'game')} in progress. Finish or leave {which} first.")
        if len(owners) >= self.caps.games:
            raise Full("Every table is in use. Try again in a few minutes.")
