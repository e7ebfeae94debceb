"""One bot's process: started in the sandbox, run on its clock, and paused off its turn."""

import os
import re
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from queue import Empty
from threading import Event
from typing import NamedTuple

import conquian
from conquian import Rules
from conquian._arena import wire
from conquian._arena.wire import pb
from conquian_arena.bot_process.clock import TICK, Clock
from conquian_arena.bot_process.monitor import Size, monitor
from conquian_arena.bot_process.output import Output
from conquian_arena.bot_process.protocol import Conversation, read_message, wanted_topics, welcome
from conquian_arena.bot_process.start_errors import failed_load, failed_start
from conquian_arena.bot_process.stream import Stream
from conquian_arena.errors import Refusal
from conquian_arena.records.bots import Limits, Program
from conquian_arena.referee import faults
from conquian_arena.referee.allowance import Allowance
from conquian_arena.referee.faults import CannotStart, Fault, Stopped
from conquian_arena.referee.seat import Answer, Question, Seat
from conquian_arena.sandbox import Sandbox
from conquian_arena.sandbox.limits import SCRATCH_BYTES, SCRATCH_FILES

_STACK = re.compile(
    r"^(?:Fatal Python error|Windows fatal exception|(?:Current t|T)hread 0x\w+ .*\(most recent)",
    re.M,
)
_FASTEST = 1e-6  # seconds for an answer, where psutil's coarse clock shows none
_FADE = 0.8  # of a reply's weight in the pace, at each later one
_EXIT_POLLS = 50  # how often, at most, to check whether a dying process has exited
_STACK_POLLS = 10  # and whether a stuck one has printed its stack


class _Received(NamedTuple):
    """A message from the bot, with the time that it took and what was printed meanwhile."""

    data: bytes
    seconds: float
    output: str


class BotProcess(Seat):
    """Raises CannotStart if the bot does not get ready, and ArenaError if the sandbox fails."""

    def __init__(
        self,
        sandbox: Sandbox,
        program: Program,
        folder: Path,
        rules: Rules,
        limits: Limits,
        stop: Event | None = None,
    ) -> None:
        self._conversation = Conversation(limits)
        self.size = Size()  # at the latest sample
        self.closed = False
        self._recent_seconds = self._recent_answers = 0.0
        self._limits = limits
        self._stop = stop or Event()
        self._python = not program.command
        with ExitStack() as undo:
            self._stream = Stream()
            undo.callback(self._stream.close)
            try:
                self._child = sandbox.launch(program, folder, self._stream.address, limits.memory)
            except Refusal as refusal:
                raise CannotStart(str(refusal)) from None
            self._output = Output(self._child.output)
            undo.callback(self._child.kill)
            self._monitor = monitor(self._child)
            self._clock = Clock(self._monitor)
            ready, self.start_seconds = self._handshake(rules, program)
            undo.pop_all()
        super().__init__(wanted_topics(ready))

    def _answer(self, questions: Sequence[Question]) -> Sequence[Answer]:
        request = self._conversation.request(questions)
        self._clock.start()
        self._stream.send(request)
        data, seconds, output = self._await(self._allowance.limit)
        self._allowance.count_reply(seconds)
        try:
            answers = self._conversation.answers(data, questions, seconds)
        except Fault as fault:
            fault.output = output
            raise
        if output:
            answers[0] = answers[0]._replace(output=output + answers[0].output)
        # By answers and not by replies, or a few short replies would keep the next requests short.
        self._recent_seconds = _FADE * self._recent_seconds + seconds
        self._recent_answers = _FADE * self._recent_answers + len(answers)
        self.pace = max(self._recent_seconds / self._recent_answers, _FASTEST)
        return answers

    def _forget(self, game: int) -> None:
        self._conversation.close_game(game)

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._child.kill()
            self._stream.close()

    @property
    def alive(self) -> bool:
        return not self.closed and self._child.status() is None

    def _handshake(self, rules: Rules, program: Program) -> tuple[pb.Ready, float]:
        output = ""
        try:
            hello = self._await(lambda _: self._limits.start_time)
            self._allowance = Allowance(self._limits.move_time, self.size.used)
            output = hello.output
            self._stream.remove_socket_file()
            self._stream.send(welcome(hello.data, rules, self._limits, program.parameters))
            ready = self._await(lambda _: self._limits.start_time)
            output += ready.output
            message = read_message(ready.data, "ready", "cannot_start")
        except Fault as fault:
            why = failed_start(fault, output + fault.output, self._limits)
            raise CannotStart(why, too_slow=fault.kind == "timeout") from None
        if message.HasField("cannot_start"):
            if message.cannot_start.kind == pb.Failure.KIND_MEMORY:
                raise CannotStart(faults.out_of_memory(self._limits).message)
            raise failed_load(message.cannot_start)
        return message.ready, ready.seconds

    def _await(self, time_limit: Callable[[int], float]) -> _Received:
        """Let the bot run until it sends a message, and pause it again.

        `time_limit` gives the seconds that it may take, from the memory that it holds.
        """
        self._child.resume()
        data = None
        while data is None:
            if self._stop.is_set():
                raise Stopped
            try:
                data = self._stream.inbox.get(timeout=TICK)
            except Empty:
                if self._child.status() is not None:
                    raise self._exit_fault() from None
            else:
                self._child.pause()
                if data is None:
                    raise self._exit_fault()
            seconds = self._clock.read(waiting=data is None)
            size = self._monitor.size()
            if not self._python:  # other runtimes may allocate more than they use
                size = size._replace(allocated=0)
            self.size = size if size.used else self.size
            if seconds > time_limit(size.used):
                raise self._timeout_fault(stuck=data is None)
            if size.threads > faults.MAX_THREADS:
                raise self._with_output(faults.too_many_threads())
            if size.scratch_full:
                raise self._with_output(faults.out_of_scratch(SCRATCH_BYTES, SCRATCH_FILES))
            if size.used > self._limits.memory:
                raise self._with_output(faults.out_of_memory(self._limits))
        return _Received(data, seconds, self._output.take())

    def _timeout_fault(self, *, stuck: bool) -> Fault:
        fault = Fault("timeout", faults.too_slow(self._limits))
        fault.doubtful = self._clock.interrupted
        fault.output = self._output.take()
        if stuck and self._python:
            self._child.ask_for_stack()
            for _ in range(_STACK_POLLS):
                time.sleep(TICK)
                fault.output += self._output.take()
                if " in serve" in fault.output:  # the main thread's stack has been printed
                    break
        return self._with_output(fault)

    def _exit_fault(self) -> Fault:
        """The fault when the stream or the process has ended.

        A bot that only closed its stream is paused and cannot exit. So if the process exits
        during this wait, it was already dying. What it printed never decides the kind.
        """
        for _ in range(_EXIT_POLLS):
            if (status := self._child.status()) is not None:
                break
            time.sleep(TICK / 2)
        output = self._output.take()
        if status is None:
            limit = wire.MAX_MESSAGE >> 20
            fault = faults.broke_protocol(f"It ended its stream, or sent over {limit} MiB at once.")
        elif self.size.memory > 0.95 * self._limits.memory:
            fault = faults.out_of_memory(self._limits)
        elif status < 0:
            name = {number.value: number.name for number in signal.Signals}.get(-status, -status)
            fault = Fault("crash", f"Its process was killed by signal {name}.")
            fault.external = -status == signal.SIGKILL
        else:
            fault = Fault("crash", f"Its process exited with status {status} before it answered.")
        fault.output = output
        return self._with_output(fault)

    def _with_output(self, fault: Fault) -> Fault:
        """Add the process's last output to `fault`, with any dump of its stacks as the trace."""
        self._child.kill()
        fault.output += self._output.take()
        if stack := _STACK.search(fault.output):
            fault.output, dump = fault.output[: stack.start()], fault.output[stack.start() :]
            fault.trace, fault.place = _own_frames(dump, self._child.folder)
        return fault


def _own_frames(dump: str, folder: str) -> tuple[str, str]:
    """The main thread's part of a faulthandler dump, as a traceback and its last place in `folder`.

    A process that is stuck or has crashed can report in no other form.
    """
    main = next((part for part in dump.split("\n\n") if " in serve" in part), "")
    frames = re.findall(r'File "(.*)", line (\d+) in (.*)', main)[::-1]
    sdk, start = (
        os.path.join(path, "").encode("ascii", "backslashreplace").decode()  # as the dump has it
        for path in (os.path.dirname(conquian.__file__), folder)
    )
    lines, place = [], ""
    for file, line, name in frames:
        if file.startswith(start):
            file = file.removeprefix(start)
            place = f"{file}, line {line}"
        if place and not file.startswith((sdk, "<frozen")):
            lines.append(f'  File "{file}", line {line}, in {name}\n')
    trace = "It was here (most recent call last):\n" + "".join(lines) if lines else ""
    return trace, place[: faults.PLACE_LIMIT]
