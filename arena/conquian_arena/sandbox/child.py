"""A confined process, from the runner's side: starting it, polling it and killing it."""

import fcntl
import marshal
import os
import signal
import socket
import struct
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from conquian_arena.sandbox.base import Child
from conquian_arena.sandbox.boot import ENDED, READY, status_of
from conquian_arena.sandbox.scratch import Scratch

_START_TIMEOUT = 60  # seconds for the sandbox to start; enough for a very busy machine
_CREDENTIALS = struct.Struct("iII")  # pid, uid, gid


class ContainedChild(Child):
    """Its pid is not reused until `kill`, so it is safe to signal."""

    scratch: Scratch

    def __init__(
        self,
        argv: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        plan: Mapping[str, Any],
        scratch: Scratch,
    ) -> None:
        """Start `argv`, which runs boot.py, and wait until it is confined. OSError if it fails."""
        self._has_init = bool(plan["has_init"])  # see boot.fork_from_init
        self._status: int | None = None
        self._lock = threading.Lock()
        self._killed = False
        self._kill_pipe: tuple[int, ...] = ()
        self.pid = 0
        self.folder, self.home = plan["folder"], scratch.path
        self.scratch = scratch  # `kill` removes it
        with ExitStack() as undo:
            with ExitStack() as child_ends:
                self._channel, far_end = socket.socketpair()
                undo.enter_context(self._channel)
                child_ends.enter_context(far_end)
                self.output, sink = os.pipe()
                undo.callback(os.close, self.output)
                child_ends.callback(os.close, sink)
                os.fchmod(sink, 0o200)  # or the bot could reopen the pipe and read from it
                if self._has_init:
                    self._channel.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
                self._process = subprocess.Popen(
                    argv,
                    cwd=folder,
                    env=environment,
                    stdin=far_end.fileno(),
                    stdout=far_end.fileno(),
                    stderr=far_end.fileno(),
                    pass_fds=[fd for fd in (sink, plan["ruleset"]) if fd is not None],
                    start_new_session=True,  # no terminal, and no Ctrl-C meant for the runner
                )
                undo.callback(self.kill)
            self.pid = self._await_ready(marshal.dumps({**plan, "output": sink}))
            self._kill_when_runner_ends()
            self._channel.sendall(READY)
            self._channel.setblocking(False)
            undo.pop_all()

    def status(self) -> int | None:
        with self._lock:
            if self._status is None:
                self._status = self._poll()
            return self._status

    def pause(self) -> None:
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def ask_for_stack(self) -> None:
        self._signal(signal.SIGUSR1)

    def kill(self) -> None:
        with self._lock:
            if self._killed:
                return
            if self._status is None and self.pid:
                self._status = self._poll()
            with suppress(ProcessLookupError, PermissionError):
                if not self._has_init:
                    os.killpg(self._process.pid, signal.SIGKILL)
                elif self.pid and self._status is None:
                    os.kill(self.pid, signal.SIGKILL)
            self._channel.close()  # under bubblewrap, init then reaps the bot, and bwrap reaps init
            if self._has_init and not self.pid:
                try:
                    self._process.wait(1)
                except subprocess.TimeoutExpired:
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._killed = True
            self.scratch.remove()
            for end in self._kill_pipe:
                os.close(end)
            if self._status is None:
                self._status = -signal.SIGKILL

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)

    def _await_ready(self, plan: bytes) -> int:
        """Send the plan, wait for READY, and return the pid of the process that sent it."""
        self._channel.settimeout(_START_TIMEOUT)
        with suppress(ConnectionError):  # it has died; its output, read below, says why
            self._channel.sendall(len(plan).to_bytes(4) + plan)
        # Count one-second waits, so that suspending the runner uses up only one of them.
        self._channel.settimeout(1)
        printed, waits = b"", 0
        while waits < _START_TIMEOUT:
            try:
                data, extras, _, _ = self._channel.recvmsg(4096, 64)
            except TimeoutError:
                waits += 1
                continue
            except ConnectionError:
                data = b""
            if data.endswith(READY):
                # The kernel gives the sender's pid as our namespace knows it.
                return _CREDENTIALS.unpack(extras[0][2])[0] if self._has_init else self._process.pid
            if not data or ENDED in data:
                last = printed.decode(errors="replace").strip().rpartition("\n")[2]
                raise OSError(last or "it ended without a word")
            printed += data
        raise OSError(f"it was not ready after {_START_TIMEOUT} seconds")

    def _kill_when_runner_ends(self) -> None:
        """Have the kernel kill the bot when this process ends, however it ends.

        The parent-death signal is not enough: calling exec from a second thread clears it. So
        the runner holds both ends of a pipe, each set to send the bot SIGKILL if the other closes.
        """
        self._kill_pipe = os.pipe()
        for end in self._kill_pipe:
            fcntl.fcntl(end, fcntl.F_SETOWN, self.pid)
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)

    def _poll(self) -> int | None:
        if self._has_init:
            try:
                return int(self._channel.recv(16).removeprefix(ENDED))
            except (BlockingIOError, TimeoutError):
                return None
            except (ConnectionError, ValueError):  # init was killed, and the bot with it
                return -signal.SIGKILL
        end = os.waitid(os.P_PID, self._process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return None if end is None else status_of(end)
