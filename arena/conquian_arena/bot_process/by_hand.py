"""A seat for a program that its author starts, as under a debugger. It has no clock."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from conquian import Rules
from conquian_arena.bot_process.protocol import Conversation, read_message, wanted_topics, welcome
from conquian_arena.bot_process.start_errors import failed_load
from conquian_arena.bot_process.stream import Stream
from conquian_arena.records.bots import Limits
from conquian_arena.records.parameters import Parameters
from conquian_arena.referee.faults import CannotStart, Fault
from conquian_arena.referee.seat import Answer, Question, Seat
from conquian_arena.sandbox import Address


class StartedByHand(Seat):
    """`announce` is given the address to connect to. Then this waits for the program."""

    def __init__(
        self,
        rules: Rules,
        limits: Limits,
        parameters: Parameters,
        announce: Callable[[Address], None],
    ) -> None:
        self._conversation = Conversation(limits)
        with ExitStack() as undo:
            self._stream = Stream()
            undo.callback(self.close)
            announce(self._stream.address)
            try:
                self._stream.send(welcome(self._receive(), rules, limits, parameters))
                message = read_message(self._receive(), "ready", "cannot_start")
            except Fault as fault:
                raise CannotStart(fault.message) from None
            if message.HasField("cannot_start"):
                raise failed_load(message.cannot_start)
            undo.pop_all()
        super().__init__(wanted_topics(message.ready))

    def close(self) -> None:
        self._stream.close()

    def _answer(self, questions: Sequence[Question]) -> Sequence[Answer]:
        self._stream.send(self._conversation.request(questions))
        return self._conversation.answers(self._receive(), questions, 0.0)

    def _forget(self, game: int) -> None:
        self._conversation.close_game(game)

    def _receive(self) -> bytes:
        if (data := self._stream.inbox.get()) is None:
            raise Fault("crash", "It ended its stream before it answered.")
        return data
