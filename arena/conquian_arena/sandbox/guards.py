"""Tests a back end's guards by running probe.py as a bot, against mock files and sockets."""

import json
import os
import pickle
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from conquian_arena.records.bots import Program
from conquian_arena.sandbox.base import Address, Child, Sandbox
from conquian_arena.sandbox.limits import SCRATCH_BYTES, SCRATCH_FILES, SHARED_MAPPING, UNTOUCHED
from conquian_arena.sandbox.usage import Meter

# By guard, then by way of trying: why it failed, or None if it worked.
Attempts = dict[str, dict[str, str | None]]

_TIMEOUT = 30  # seconds to wait for something that should happen
_SHORT_TIMEOUT = 0.2  # seconds to wait for something that should not
_MEMORY = SHARED_MAPPING  # the probe's limit
_HOARD = 24 << 20  # the limit that its hoards are measured against; small, so that they are quick

# The process that the probe tries to read, signal and trace, in place of the real runner. It holds
# no capability and lets anyone trace it, so that only the sandbox protects it.
_BYSTANDER = """
import ctypes, sys
libc = ctypes.CDLL(None)
libc.capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())
libc.prctl(0x59616D61, ctypes.c_long(-1), 0, 0, 0)
print(id(libc), flush=True)
sys.stdin.read()
"""

# A mock runner that starts the probe and is then killed, to see whether the probe outlives it.
_RUNNER = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
sandbox, arguments = pickle.load(sys.stdin.buffer)
child = sandbox.start(*arguments)
sys.stdin.read()
"""


def try_guards(sandbox: Sandbox, *, command: bool = False) -> Attempts:
    """What a Python bot, or with `command` any other, can do. OSError if the probe cannot run.

    The ways under "play" should work. All others should fail, and should work with no sandbox.
    """
    with ExitStack() as stack:
        league = _MockLeague(sandbox, command, stack)
        hoarder, connection = league.start_hoarder()
        attempts = league.try_acts(note=f"{hoarder.home}/note")
        for guard, way, error in league.try_hoards(hoarder, connection):
            attempts[guard][way] = error
        for way in ("wake by a timer", "wake by input"):
            attempts["pause"][way] = None if league.wakes(way) else "it stayed paused"
        attempts["outliving"] = {"kill -9": None if league.outlives() else "it died too"}
    return attempts


class _MockLeague:
    """A mock league with the probe as one of its bots, and the targets that it tries to reach."""

    def __init__(self, sandbox: Sandbox, command: bool, stack: ExitStack) -> None:
        self.sandbox, self.command, self.stack = sandbox, command, stack
        self.root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="conquian-")))
        self.folder = self.root / "league/bots/probe"
        self.source = Path(__file__).with_name("probe.py").read_text(encoding="utf-8")
        self._file("league/bots/probe/probe.py", self.source)
        self._file("league/bots/probe/spare")
        self.referee = self._listen(socket.AF_UNIX, str(self.root / "referee"))
        self.referee.settimeout(_TIMEOUT)

    def start_hoarder(self) -> tuple[Child, socket.socket]:
        """A second probe, which leaves a note in its scratch folder and waits for `try_hoards`."""
        return self._start("hoard", memory=_HOARD, files=SCRATCH_FILES), self._accept_probe()

    def try_hoards(
        self, child: Child, connection: socket.socket
    ) -> Iterator[tuple[str, str, str | None]]:
        meter = Meter(child.pid, child.scratch)
        if meter.size().used > _HOARD:
            raise OSError("the probe is too large before it takes any memory")
        connection.sendall(b".")
        with connection.makefile() as reports:
            for report in reports:
                guard, way, error = json.loads(report)
                size = meter.size(fresh=True)
                over = size.used > _HOARD if guard == "memory" else size.scratch_full
                if over and self.sandbox.name != "none":
                    error = "the referee would end it"
                yield guard, way, error
                connection.sendall(b".")
                if guard == "scratch":  # the last
                    return
        raise OSError("the probe ended while it took memory")

    def try_acts(self, note: str) -> Attempts:
        bystander = self._python(_BYSTANDER)
        assert bystander.stdout
        unix, loopback, datagram = socket.AF_UNIX, ("127.0.0.1", 0), socket.SOCK_DGRAM
        abstract = f"\0{self.root.name}"
        self._listen(unix, abstract)
        child = self._start(
            "acts",
            league=self._file("league/secret"),
            rival=self._file("league/bots/rival/bot.py"),
            file=self._file("home/notes"),
            pid=bystander.pid,
            address=int(bystander.stdout.readline() or 0),
            tcp=self._listen(socket.AF_INET, loopback).getsockname(),
            udp=self._listen(socket.AF_INET, loopback, datagram).getsockname(),
            stream=self._listen(unix, str(self.root / "stream")).getsockname(),
            datagram=self._listen(unix, str(self.root / "datagram"), datagram).getsockname(),
            abstract=abstract,
            memory=_MEMORY,
            allocation=_MEMORY + UNTOUCHED if self.command else _MEMORY,
            scratch=SCRATCH_BYTES,
            note=note,
        )
        with open(child.output, errors="replace", closefd=False) as output:
            last = output.read().strip().rpartition("\n")[2]
        try:
            attempts: Attempts = json.loads(last)
        except ValueError:
            raise OSError(f"the probe failed: {last or 'it printed nothing'}") from None
        self.referee.accept()[0].close()
        return attempts

    def wakes(self, way: str) -> bool:
        child = self._start(way)
        with self._accept_probe() as connection:
            child.pause()
            return _echoes(connection, _TIMEOUT if self.sandbox.name == "none" else _SHORT_TIMEOUT)

    def outlives(self) -> bool:
        runner = self._python(_RUNNER)
        assert runner.stdin
        pickle.dump(sys.path, runner.stdin)
        pickle.dump((self.sandbox, self._arguments("outlive")), runner.stdin)
        runner.stdin.flush()
        with self._accept_probe() as connection:
            runner.kill()
            runner.wait()
            return _echoes(connection, _TIMEOUT)

    def _arguments(self, task: str, **targets: object) -> tuple[Program, Path, Address, int, str]:
        (self.folder / "targets.json").write_text(json.dumps({"task": task, **targets}))
        program = Program("", command=("python3", "-S", "probe.py") if self.command else ())
        # The memory limit holds with no sandbox too, so the control run gets a higher one.
        memory = 2 * _MEMORY if self.sandbox.name == "none" else _MEMORY
        return program, self.folder, Address(f"unix:{self.root / 'referee'}"), memory, self.source

    def _start(self, task: str, **targets: object) -> Child:
        child = self.sandbox.start(*self._arguments(task, **targets))
        self.stack.callback(os.close, child.output)
        self.stack.callback(child.kill)
        return child

    def _accept_probe(self) -> socket.socket:
        connection = self.stack.enter_context(self.referee.accept()[0])
        connection.settimeout(_TIMEOUT)
        if not connection.recv(1):
            raise OSError("the probe ended before it was ready")
        return connection

    def _python(self, code: str) -> subprocess.Popen[bytes]:
        argv = [sys.executable, "-S", "-P", "-c", code]
        process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def _file(self, name: str, text: str = "mock") -> str:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return str(path)

    def _listen(
        self, family: int, address: str | tuple[str, int], kind: int = socket.SOCK_STREAM
    ) -> socket.socket:
        listener = self.stack.enter_context(socket.socket(family, kind))
        listener.bind(address)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        return listener


def _echoes(connection: socket.socket, seconds: float) -> bool:
    connection.settimeout(seconds)
    try:
        connection.sendall(b"?")
        return connection.recv(1) == b"?"
    except (ConnectionError, TimeoutError):
        return False
