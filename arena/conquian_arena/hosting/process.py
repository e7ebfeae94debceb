"""One bot's process: started in the sandbox, run on its clock, and paused off its turn."""

import os
import re
import signal
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty
from threading import Event

import conquian
from conquian import Rules, wire
from conquian.v1 import arena_pb2 as pb
from conquian_arena.hosting.clock import TICK, Clock
from conquian_arena.hosting.gauge import Size, gauge
from conquian_arena.hosting.output import Output
from conquian_arena.hosting.sandbox import Sandbox
from conquian_arena.hosting.start_errors import failed_load, failed_start
from conquian_arena.hosting.stream import Stream
from conquian_arena.records.bots import Limits, Program
from conquian_arena.referee import faults
from conquian_arena.referee.faults import CannotStart, Fault
from conquian_arena.referee.process import Exchange, Process, read_message, wanted_topics, welcome

_NO_MEMORY = re.compile(r"MemoryError|bad_alloc|out of memory|allocate memory|alloc.* failed", re.I)
_TOO_LARGE = re.compile(r"RESOURCE_EXHAUSTED|larger than max")
_STACK = re.compile(r"^(?:Fatal Python error|(?:Current t|T)hread 0x\w+ .*\(most recent)", re.M)
_LAST_WORDS = 50  # ticks, at most, for a process to finish dying or to print its stack


class Stopped(Exception):
    """The run was told to stop. Nothing is scored for the games in flight."""


class BotProcess(Process):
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
        super().__init__()
        self.size = Size()  # at the latest look
        self.closed = False
        self._limits = limits
        self._stop = stop or Event()
        self._python = not program.command
        with ExitStack() as undo:
            self._stream = Stream()
            undo.callback(self._stream.close)
            self._child = sandbox.launch(program, folder, self._stream.socket, limits.memory)
            self._output = Output(self._child.output)
            undo.callback(self._child.kill)
            self._gauge = gauge(self._child.pid)
            self._clock = Clock(self._gauge)
            self.start_up = self._shake_hands(rules)  # its time, and what it printed
            undo.pop_all()

    def exchange(self, request: bytes) -> Exchange:
        self._clock.start()
        self._stream.send(request)
        return self._await(self._limits.move_time + faults.MARGIN)

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._child.kill()
            self._stream.close()

    @property
    def alive(self) -> bool:
        return not self.closed and self._child.status() is None

    def _shake_hands(self, rules: Rules) -> Exchange:
        output = ""
        try:
            hello = self._await(self._limits.start_time)
            output = hello.output
            self._stream.hide()
            self._stream.send(welcome(hello.data, rules, self._limits))
            ready = self._await(self._limits.start_time)
            output += ready.output
            message = read_message(ready.data, "ready", "cannot_start")
        except Fault as fault:
            raise CannotStart(failed_start(fault, output + fault.output, self._limits)) from None
        if message.HasField("cannot_start"):
            if message.cannot_start.kind == pb.Failure.KIND_MEMORY:
                raise CannotStart(faults.out_of_memory(self._limits).message)
            raise CannotStart(failed_load(message.cannot_start))
        self.topics = wanted_topics(message.ready)
        return ready._replace(output=output)

    def _await(self, allowance: float) -> Exchange:
        """Let the bot run until it sends a message, and pause it again."""
        self._signal(signal.SIGCONT)
        data = None
        while data is None:
            if self._stop.is_set():
                raise Stopped
            try:
                data = self._stream.inbox.get(timeout=TICK)
            except Empty:
                if self._child.status() is not None:
                    raise self._ended() from None
            else:
                self._signal(signal.SIGSTOP)
                if data is None:
                    raise self._ended()
            seconds = self._clock.read(waiting=data is None)
            size = self._gauge.size()
            self.size = size if size.address_space else self.size
            if seconds > allowance:
                raise self._overtime(stuck=data is None)
            if size.threads > faults.MAX_THREADS:
                raise self._with_output(faults.too_many_threads())
            if size.resident > self._limits.memory:  # where the system ignores the limit
                raise self._with_output(faults.out_of_memory(self._limits))
        return Exchange(data, seconds, self._output.take())

    def _overtime(self, *, stuck: bool) -> Fault:
        fault = Fault("timeout", faults.too_slow(self._limits))
        fault.doubtful = self._clock.interrupted
        fault.output = self._output.take()
        if stuck and self._python:
            self._signal(wire.WHERE_SIGNAL)
            for _ in range(_LAST_WORDS // 5):
                time.sleep(TICK)
                fault.output += self._output.take()
                if " in serve" in fault.output:  # the foot of the main thread's stack
                    break
        return self._with_output(fault)

    def _ended(self) -> Fault:
        """The stream or the process has ended. The bot is paused, so only a dying one exits now."""
        for _ in range(_LAST_WORDS):
            if (status := self._child.status()) is not None:
                break
            time.sleep(TICK / 2)
        output = self._output.take()
        last_words = output[-3000:]
        if status is None or _TOO_LARGE.search(last_words):
            limit = wire.MAX_MESSAGE >> 20
            fault = faults.broke_protocol(f"It ended its stream, or sent over {limit} MiB at once.")
        elif _NO_MEMORY.search(last_words) or self.size.address_space > 0.95 * self._limits.memory:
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
            fault.trace = _own_frames(dump)
        return fault

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._child.pid, number)


def _own_frames(dump: str) -> str:
    """The main thread's part of a faulthandler dump, in the form and order of a traceback."""
    main = next((part for part in dump.split("\n\n") if " in serve" in part), "")
    frames = re.findall(r'File "(.*)", line (\d+) in (.*)', main)[::-1]
    sdk = os.path.dirname(conquian.__file__) + os.sep
    called = max((i for i, frame in enumerate(frames) if frame[2] == "serve"), default=0)
    own = [frame for frame in frames[called:] if not frame[0].startswith((sdk, "<frozen"))]
    if not own:
        return ""
    folder = os.path.dirname(own[0][0]) + os.sep
    lines = [f'  File "{f.removeprefix(folder)}", line {n}, in {name}\n' for f, n, name in own]
    return "It was here (most recent call last):\n" + "".join(lines)
