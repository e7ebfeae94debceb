"""A game whose person answers from elsewhere, such as a browser.

The referee runs in a thread of the game's own. A bot's process dies with the thread that started
it, so that thread lasts as long as the game.
"""

import secrets
from collections import deque
from collections.abc import Callable
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import Literal, NamedTuple

from conquian import IllegalMove, Move, View
from conquian_arena.errors import ArenaError
from conquian_arena.play.game import HumanGame
from conquian_arena.play.move_picker import refusal
from conquian_arena.play.opponents import Opponents
from conquian_arena.records.export import without_own_words
from conquian_arena.records.games import GameRecord
from conquian_arena.referee.faults import Stopped
from conquian_arena.referee.replay import steps

Stage = Literal["waiting", "choose", "round over", "over", "left", "idle", "failed"]

Outcome = GameRecord | Exception
"""A finished game with the bot's prints, or why it failed. Neither is for the person to see."""


class OutOfTurn(ArenaError):
    """An answer to a question that is not, or is no longer, being asked."""


class Status(NamedTuple):
    """All of this may be shown to the person."""

    stage: Stage = "waiting"  # for the bot
    answers: int = 0  # that the person has given
    view: View | None = None  # the latest that they were given
    answer: Move | None = None  # their move in that view, once it is made
    record: GameRecord | None = None  # once the game is over


class RunningGame:
    """`status` is replaced whole, so any thread may read it."""

    def __init__(
        self,
        game: HumanGame,
        owner: str,
        opponent: str,
        opponents: Opponents,
        idle_time: float,
        report: Callable[[HumanGame, Outcome], None],
    ) -> None:
        self.id = secrets.token_hex(12)
        self.game = game
        self.owner = owner
        self.opponent = opponent
        self.status = Status()
        self._idle_time = idle_time
        self._answers: SimpleQueue[Move | None] = SimpleQueue()
        self._lock = Lock()
        self._leaving = Event()
        self._thread = Thread(target=self._run, args=(opponents, report), daemon=True)
        self._thread.start()

    @property
    def ended(self) -> bool:
        """Its bots' processes are gone."""
        return self.status.stage not in ("waiting", "choose", "round over")

    def answer(self, answers: int, move: Move | None) -> None:
        """Make a move, or with None go on to the next round.

        `answers` is as in the status that was seen, so that a second tab or a repeated request
        cannot answer a question that it never saw.
        """
        with self._lock:
            status = self.status
            if (status.stage, status.answers) != ("choose" if move else "round over", answers):
                raise OutOfTurn("The game has moved on.")
            assert status.view is not None
            if move and move not in status.view.moves:
                raise IllegalMove(refusal(status.view, move))
            self.status = Status("waiting", answers + 1, status.view, move)
            self._answers.put(move)

    def leave(self) -> None:
        self._leaving.set()
        self._answers.put(None)

    def join(self) -> None:
        self._thread.join()

    def choose(self, view: View) -> Move:
        move = self._ask("choose", view)
        assert move is not None
        return move

    def round_over(self, view: View) -> None:
        self._ask("round over", view)

    def _ask(self, stage: Stage, view: View) -> Move | None:
        self._update(stage, view)
        answer = self._answers.get(timeout=self._idle_time)
        if self._leaving.is_set():
            raise Stopped
        return answer

    def _run(self, opponents: Opponents, report: Callable[[HumanGame, Outcome], None]) -> None:
        try:
            record = self.game.play(self, opponents.open(self.opponent), stop=self._leaving)
        except Stopped:
            self._update("left")
        except Empty:
            self._update("idle")
        except Exception as error:
            self._update("failed")
            report(self.game, error)
        else:
            [last] = deque(steps(record), maxlen=1)
            # A bot's prints, traceback and message may hold its source or name its author.
            forfeit = record.forfeit and without_own_words(record.forfeit)
            shown = record._replace(details=None, forfeit=forfeit)
            view = last.state.view(self.game.seat)
            self._update("over", view, shown)
            report(self.game, record)

    def _update(
        self, stage: Stage, view: View | None = None, record: GameRecord | None = None
    ) -> None:
        with self._lock:
            old = self.status
            answer = None if view else old.answer
            self.status = Status(stage, old.answers, view or old.view, answer, record)
