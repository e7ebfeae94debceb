"""A bot's process, from the runner's side: starting it, asking after it and ending it."""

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

from conquian_arena.hosting.sandbox.boot import ENDED, READY, status_of

_PATIENCE = 60  # seconds for the sandbox to come up, on however busy a machine
_CREDENTIALS = struct.Struct("iII")  # pid, uid, gid


class Child:
    """A confined process. Its pid is not reused until `kill`, which must always be called."""

    pid: int  # the bot's own, as the host numbers it
    output: int  # the pipe with its stdout and stderr; the caller drains and closes it

    def __init__(
        self,
        argv: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        plan: Mapping[str, Any],
    ) -> None:
        """Run `argv`, which leads to boot.py, until it is confined. OSError if it never is."""
        self._kept = bool(plan["keeper"])
        self._status: int | None = None
        self._lock = threading.Lock()
        self._killed = False
        self._lifeline: tuple[int, ...] = ()
        self.pid = 0
        with ExitStack() as undo:
            with ExitStack() as lent:
                self._channel, far_end = socket.socketpair()
                undo.enter_context(self._channel)
                lent.enter_context(far_end)
                self.output, sink = os.pipe()
                undo.callback(os.close, self.output)
                lent.callback(os.close, sink)
                if plan["filter"]:
                    os.fchmod(sink, 0o200)  # or the bot could reopen it and race its reader
                if self._kept:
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
            if plan["linux"]:
                self._tie()
            self._channel.sendall(READY)
            self._channel.setblocking(False)
            undo.pop_all()

    def status(self) -> int | None:
        """None while the bot lives; then its exit code, or minus the signal that ended it."""
        with self._lock:
            if self._status is None:
                self._status = self._poll()
            return self._status

    def kill(self) -> None:
        """End the bot, even a stopped one, and wait until nothing of it is left."""
        with self._lock:
            if self._killed:
                return
            if self._status is None and self.pid:
                self._status = self._poll()
            with suppress(ProcessLookupError, PermissionError):
                if not self._kept:
                    os.killpg(self._process.pid, signal.SIGKILL)
                elif self.pid and self._status is None:
                    os.kill(self.pid, signal.SIGKILL)
            self._channel.close()  # a keeper then reaps the bot, and bwrap reaps the keeper
            if self._kept and not self.pid:
                try:
                    self._process.wait(1)
                except subprocess.TimeoutExpired:
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._killed = True
            for end in self._lifeline:
                os.close(end)
            if self._status is None:
                self._status = -signal.SIGKILL

    def _await_ready(self, plan: bytes) -> int:
        """Send the plan, and return the pid of the process that says it has carried it out."""
        self._channel.settimeout(_PATIENCE)
        with suppress(ConnectionError):  # what it printed before it died says more
            self._channel.sendall(len(plan).to_bytes(4) + plan)
        self._channel.settimeout(1)  # counted in ticks, so that a suspended runner loses only one
        said, ticks = b"", 0
        while ticks < _PATIENCE:
            try:
                data, extras, _, _ = self._channel.recvmsg(4096, 64)
            except TimeoutError:
                ticks += 1
                continue
            except ConnectionError:
                data = b""
            if data.endswith(READY):
                # The kernel gives the sender's pid as our namespace knows it.
                return _CREDENTIALS.unpack(extras[0][2])[0] if self._kept else self._process.pid
            if not data or ENDED in data:
                last = said.decode(errors="replace").strip().rpartition("\n")[2]
                raise OSError(last or "it ended without a word")
            said += data
        raise OSError(f"it was not ready after {_PATIENCE} seconds")

    def _tie(self) -> None:
        """Have the kernel kill the bot when this process ends, however it ends.

        The parent-death signal is not enough: a program sheds it by calling exec from a second
        thread. So we hold both ends of a pipe, each set to send SIGKILL when the other closes.
        """
        self._lifeline = os.pipe()
        for end in self._lifeline:
            fcntl.fcntl(end, fcntl.F_SETOWN, self.pid)
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)

    def _poll(self) -> int | None:
        if self._kept:
            try:
                return int(self._channel.recv(16).removeprefix(ENDED))
            except (BlockingIOError, TimeoutError):
                return None
            except (ConnectionError, ValueError):  # the keeper was killed, and the bot with it
                return -signal.SIGKILL
        if not hasattr(os, "waitid"):
            return self._process.poll()
        end = os.waitid(os.P_PID, self._process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return None if end is None else status_of(end)
