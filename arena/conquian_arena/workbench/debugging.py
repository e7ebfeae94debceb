"""Runs an author's bot in this process, on the questions of a recorded game."""

import bdb
import faulthandler
import os
import re
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType, TracebackType
from typing import NamedTuple

from conquian import IllegalMove, Move, Result, View, loader
from conquian.bot import Player
from conquian.engine.game import CHOOSE, GAME_OVER, ROUND_OVER, Topic
from conquian_arena.records.bots import Limits
from conquian_arena.records.games import Game
from conquian_arena.referee import faults
from conquian_arena.referee.replay import steps
from conquian_arena.workbench import watchdog
from conquian_arena.workbench.own_bot import OwnBot

_OURS = (os.path.dirname(loader.__file__) + os.sep, os.path.dirname(__file__) + os.sep, "<frozen")


class Question(NamedTuple):
    topic: Topic
    round: int  # counted from 1, as `move` is
    move: int
    view: View
    played: Move | None  # None where no move came of it
    result: Result | None = None  # for GAME_OVER


class Mishap(Exception):
    """What would have forfeited the game."""

    def __init__(self, kind: str, message: str, stack: TracebackType | None, trace: str) -> None:
        super().__init__(message)
        self.kind, self.message, self.stack, self.trace = kind, message, stack, trace


def questions(game: Game, seat: int) -> Iterator[Question]:
    """What the referee had for `seat`, in order."""
    for step in steps(game):
        state = step.state
        ask = Question(CHOOSE, step.round + 1, step.number + 1, state.view(seat), step.move)
        if state.outcome is not None:
            yield ask._replace(topic=ROUND_OVER)
        elif len(ask.view.moves) > 1:
            yield ask
    result = state.result  # a bot that failed on hearing it had not yet forfeited
    if game.forfeit and game.forfeit.seat != seat:
        totals = map(sum, zip(*(round.points for round in game.rounds), strict=True))
        result = Result(game.winner, tuple(totals), game.forfeit.seat)
    if result is not None:
        yield ask._replace(topic=GAME_OVER, result=result)


def recorded_limits(game: Game) -> Limits:
    """A record names a limit only if a bot broke it. Otherwise the default stands."""
    kind, message = game.forfeit[1:] if game.forfeit else ("", "")
    number = re.search(r"more than its (\d{1,6}(?:\.\d+)?) (?:s|MiB)", message.replace(",", ""))
    if number and float(number[1]) > 0 and kind == "timeout":
        return Limits(move_time=float(number[1]))
    if number and kind == "memory":
        return Limits(memory=int(float(number[1])) << 20)
    return Limits()


class Rerun:
    """The bot in its seat. Making one, and `ask`, raise Mishap."""

    def __init__(self, bot: OwnBot, game: Game, seed: int, limits: Limits) -> None:
        self._root, self._game, self._limits = str(bot.root), game, limits
        self._watchdog = watchdog.Watchdog(limits.memory)
        sys.dont_write_bytecode = True
        faulthandler.enable()
        os.chdir(bot.root)
        with self._judged(limits.start_time):
            self._player = Player(loader.load(bot.entry, self._root), seed)

    def ask(self, question: Question) -> Move | None:
        """The bot's choice, if the question calls for one."""
        view, seconds = question.view, self._limits.move_time
        returns = _Returns(self._was_illegal(question))
        with self._judged(seconds + faults.MARGIN):
            deadline = time.process_time() + seconds
            if question.topic is ROUND_OVER:
                self._player.round_over(view, deadline)
            elif question.result is not None:
                self._player.game_over(question.result, deadline)
            else:
                move = returns.of(self._player.choose, view, deadline)
        if threading.active_count() > faults.MAX_THREADS:
            raise Mishap("crash", faults.too_many_threads().message, None, "")
        if question.topic is not CHOOSE:
            return None
        try:
            view.check(move)
        except IllegalMove as error:
            stack = returns.last
            raise Mishap("illegal", str(error), stack, self._trace("returned", stack)) from None
        return move

    def _was_illegal(self, question: Question) -> bool:
        forfeit = self._game.forfeit
        return question.played is None and forfeit is not None and forfeit.kind == "illegal"

    @contextmanager
    def _judged(self, seconds: float) -> Iterator[None]:
        try:
            with self._watchdog.watching(seconds):
                yield
        except (KeyboardInterrupt, bdb.BdbQuit):
            raise
        except BaseException as error:
            raise self._mishap(error) from None

    def _mishap(self, error: BaseException) -> Mishap:
        stack = own_stack(error.__traceback__)
        if isinstance(error, watchdog.OutOfTime):
            return Mishap(
                "timeout", faults.too_slow(self._limits), stack, self._trace("was", stack)
            )
        if isinstance(error, watchdog.Exited):
            message = f"It ended its process, with status {error}."
            return Mishap("crash", message, stack, self._trace("was", stack))
        if isinstance(error, loader.NoBot):
            return Mishap("exception", str(error), None, "")
        message, trace = loader.describe(error.with_traceback(stack), self._root)
        if isinstance(error, MemoryError):
            return Mishap("memory", faults.out_of_memory(self._limits).message, stack, trace)
        return Mishap("exception", message, stack, trace)

    def _trace(self, verb: str, stack: TracebackType | None) -> str:
        lines = "".join(traceback.format_tb(stack)).replace(self._root + os.sep, "")
        return lines and f"It {verb} here (most recent call last):\n{lines}"


def own_stack(stack: TracebackType | None) -> TracebackType | None:
    """`stack` from the first of the bot's frames to the last, so that a debugger lands there."""
    frames: list[TracebackType] = []
    while stack is not None:
        file = stack.tb_frame.f_code.co_filename
        if frames or not (file.startswith(_OURS) or file.endswith("contextlib.py")):
            frames.append(stack)
        stack = stack.tb_next
    while frames and frames[-1].tb_frame.f_code.co_filename.startswith(_OURS):
        frames.pop()
    if not frames:
        return None
    frames[-1].tb_next = None
    return frames[0]


class _Returns:
    """Notes where `choose` returned, which is all that an illegal move has for a traceback."""

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted  # watching slows the bot down
        self.last: TracebackType | None = None

    def of(self, choose: Callable[[View, float], Move], view: View, deadline: float) -> Move:
        if not self._wanted:
            return choose(view, deadline)
        sys.setprofile(self._notice)
        try:
            return choose(view, deadline)
        finally:
            sys.setprofile(None)

    def _notice(self, frame: FrameType, event: str, value: object) -> None:
        code = frame.f_code
        if (
            event == "return"
            and code.co_name == "choose"
            and not code.co_filename.startswith(_OURS)
        ):
            self.last = TracebackType(None, frame, frame.f_lasti, frame.f_lineno)
