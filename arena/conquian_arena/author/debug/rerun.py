"""Runs an author's bot in this process, on the questions of a recorded game."""

import bdb
import faulthandler
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType, TracebackType
from typing import NamedTuple

import conquian
from conquian import IllegalMove, Move, Result, View
from conquian._arena import (
    CHOOSE,
    GAME_OVER,
    ROUND_OVER,
    NoBot,
    Player,
    Topic,
    describe_error,
    load_bot,
    shorten_paths,
)
from conquian_arena.author.debug import watchdog
from conquian_arena.author.debug.own_bot import OwnBot
from conquian_arena.errors import log
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.bots import Limits
from conquian_arena.records.games import GameRecord
from conquian_arena.referee import faults
from conquian_arena.referee.allowance import Allowance
from conquian_arena.referee.replay import steps

_OURS = (os.path.dirname(conquian.__file__) + os.sep, os.path.dirname(__file__) + os.sep, "<frozen")


class RecordedQuestion(NamedTuple):
    topic: Topic
    round: int  # counted from 1, as `move` is
    move: int
    view: View
    played: Move | None  # None where no move came of it
    result: Result | None = None  # for GAME_OVER


class DebugFault(Exception):
    """What would have forfeited the game."""

    def __init__(self, kind: str, message: str, stack: TracebackType | None, trace: str) -> None:
        super().__init__(message)
        self.kind, self.message, self.stack, self.trace = kind, message, stack, trace


def questions(game: GameRecord, seat: int) -> Iterator[RecordedQuestion]:
    """What the referee had for `seat`, in order."""
    for step in steps(game):
        state = step.state
        ask = RecordedQuestion(CHOOSE, step.round + 1, step.number + 1, state.view(seat), step.move)
        if state.outcome is not None:
            yield ask._replace(topic=ROUND_OVER)
        elif len(ask.view.moves) > 1:
            yield ask
    result = state.result  # a bot that failed on hearing it had not yet forfeited
    if game.forfeit and game.forfeit.seat != seat:
        result = Result(game.winner, game.totals, game.forfeit.seat)
    if result is not None:
        yield ask._replace(topic=GAME_OVER, result=result)


def limits_of(game: GameRecord, league: Path | None) -> Limits:
    """Those that it was played under. Format 1 did not store them, so its league's must do."""
    if game.details and game.details.limits:
        return game.details.limits
    if league is None:
        log.info("This record lacks its limits, so the defaults apply. See --move-time.")
        return Limits()
    with LeagueFolder(league) as opened:
        return opened.settings.limits


class Rerun:
    """The bot in its seat. Making one, and `ask`, raise DebugFault."""

    def __init__(self, bot: OwnBot, game: GameRecord, limits: Limits, seed: int) -> None:
        self._root, self._game, self._limits = str(bot.root), game, limits
        self._watchdog = watchdog.Watchdog(limits.memory)
        sys.dont_write_bytecode = True
        faulthandler.enable()
        os.chdir(bot.root)
        self._allowance = Allowance(limits.move_time, watchdog.resident())
        with self._judged(lambda _: limits.start_time):
            program = bot.program
            loaded = load_bot(program.entry, self._root, program.bot_class, program.parameters)
            self._player = Player(loaded, seed, program.parameters_json)

    def ask(self, question: RecordedQuestion) -> Move | None:
        """The bot's choice, if the question calls for one."""
        view, began = question.view, time.process_time()
        returns = _Returns(self._was_illegal(question))
        with self._judged(self._allowance.limit):
            deadline = began + self._limits.move_time
            if question.topic is ROUND_OVER:
                self._player.round_over(view, deadline)
            elif question.result is not None:
                self._player.game_over(question.result, deadline)
            else:
                move = returns.of(self._player.choose, view, deadline)
        self._allowance.count_reply(time.process_time() - began)
        if threading.active_count() > faults.MAX_THREADS:
            raise DebugFault("crash", faults.too_many_threads().message, None, "")
        if question.topic is not CHOOSE:
            return None
        try:
            view.check(move)
        except IllegalMove as error:
            stack = returns.last
            raise DebugFault("illegal", str(error), stack, self._trace("returned", stack)) from None
        return move

    def close(self) -> None:
        """It has no process of its own to end."""

    def _was_illegal(self, question: RecordedQuestion) -> bool:
        forfeit = self._game.forfeit
        return question.played is None and forfeit is not None and forfeit.kind == "illegal"

    @contextmanager
    def _judged(self, time_limit: Callable[[int], float]) -> Iterator[None]:
        try:
            with self._watchdog.watching(time_limit):
                yield
        except (KeyboardInterrupt, bdb.BdbQuit):
            raise
        except BaseException as error:
            raise self._fault(error) from None

    def _fault(self, error: BaseException) -> DebugFault:
        stack = own_stack(error.__traceback__)
        if isinstance(error, watchdog.OutOfTime):
            return DebugFault(
                "timeout", faults.too_slow(self._limits), stack, self._trace("was", stack)
            )
        if isinstance(error, watchdog.Exited):
            message = f"It ended its process, with status {error}."
            return DebugFault("crash", message, stack, self._trace("was", stack))
        if isinstance(error, NoBot):
            return DebugFault("exception", str(error), None, "")
        message, trace = describe_error(error.with_traceback(stack), self._root)
        if isinstance(error, MemoryError):
            return DebugFault("memory", faults.out_of_memory(self._limits).message, stack, trace)
        return DebugFault("exception", message, stack, trace)

    def _trace(self, verb: str, stack: TracebackType | None) -> str:
        lines = shorten_paths("".join(traceback.format_tb(stack)), self._root)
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
