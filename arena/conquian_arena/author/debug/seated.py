"""Puts the questions of a recorded game to a bot in another process."""

from collections.abc import Callable

from conquian import IllegalMove, Move
from conquian._arena import CHOOSE
from conquian_arena.author.debug.rerun import DebugFault, RecordedQuestion
from conquian_arena.referee.faults import CannotStart, Fault
from conquian_arena.referee.seat import Question, Seat

_HANDLE = 1


class SeatedRerun:
    """As `Rerun`, but it has no stack for pdb. `show` gets what the bot prints."""

    def __init__(self, start: Callable[[], Seat], show: Callable[[str], None], seed: int) -> None:
        self._seed, self._show = seed, show
        try:
            self._process = start()
        except CannotStart as error:
            raise DebugFault("start", str(error), None, "") from None

    def ask(self, question: RecordedQuestion) -> Move | None:
        if question.topic not in self._process.topics:
            return None
        view = question.view
        try:
            [answer] = self._process.ask(
                [Question(_HANDLE, self._seed, question.topic, view, question.result)]
            )
        except Fault as fault:
            self._show(fault.output)
            raise DebugFault(fault.kind, fault.message, None, fault.trace) from None
        self._show(answer.output)
        if failure := answer.failure:
            raise DebugFault(failure.kind, failure.message, None, failure.trace)
        if question.topic is not CHOOSE or answer.move is None:
            return None
        if isinstance(answer.move, int):
            if answer.move >= len(view.moves):
                last = len(view.moves) - 1
                why = f"It chose move {answer.move}; they run from 0 to {last}."
                raise DebugFault("illegal", why, None, "")
            return view.moves[answer.move]
        try:
            view.check(answer.move)
        except IllegalMove as error:
            raise DebugFault("illegal", str(error), None, "") from None
        return answer.move

    def close(self) -> None:
        self._process.close()
