"""Whoever the referee asks for moves: a sandboxed process, an object in this one, or a person."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from conquian import Move, Result, View
from conquian._arena import REPLY_AFTER, Topic
from conquian_arena.records.games import ForfeitKind


class Question(NamedTuple):
    game: int  # an opaque handle: all that a bot learns of which game this is
    seed: int  # the bot's, for this game
    topic: Topic
    view: View
    result: Result | None = None  # only for GAME_OVER


class Failure(NamedTuple):
    """Why a question got no usable answer."""

    kind: ForfeitKind
    message: str
    trace: str = ""
    place: str = ""  # in the bot's own files, as "file, line N"


class Answer(NamedTuple):
    move: Move | int | None = None  # an int is an index into `view.moves`
    microseconds: int = 0
    output: str = ""  # what the bot printed meanwhile
    failure: Failure | None = None


class Seat(ABC):
    """One player, in any number of games at once."""

    can_fault = True

    def __init__(self, topics: frozenset[Topic]) -> None:
        self.topics = topics  # those that it wants to be asked
        self.pace = 0.0  # recent seconds for an answer; while it is 0, games come one at a time
        self.open_games: set[int] = set()  # the unfinished games that it has been asked about
        self.closed_games = 0
        self.excused = False  # it replaces a process whose fault was excused
        self.own_errors: set[str] = set()  # exceptions that are known not to come of sharing

    @property
    def is_shared(self) -> bool:
        """Whether it has been asked about more than one game."""
        return len(self.open_games) + self.closed_games > 1

    @property
    def batch_size(self) -> int:
        """How many questions to ask at once. Those that it leaves have to be sent again."""
        return 1 + int(REPLY_AFTER / self.pace) if self.pace else 1

    def ask(self, questions: Sequence[Question]) -> Sequence[Answer]:
        """Answers to the first one or more of `questions`, which are from different games.

        Raises Fault if this seat can answer no more.
        """
        self.open_games.update([question.game for question in questions])
        return self._answer(questions)

    def release(self, game: int) -> None:
        """The game is over."""
        if game in self.open_games:
            self.open_games.remove(game)
            self.closed_games += 1
            self._forget(game)

    @abstractmethod
    def close(self) -> None:
        """Free what it holds. It will not be asked again."""

    @abstractmethod
    def _answer(self, questions: Sequence[Question]) -> Sequence[Answer]: ...

    @abstractmethod
    def _forget(self, game: int) -> None: ...
