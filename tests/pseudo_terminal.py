"""Runs the real `conquian` command on a terminal of 80 by 24, and types at it."""

import os
import re
import select
import subprocess
import sys
import termios
import time
from contextlib import contextmanager, suppress

import psutil

from command import COMMAND

_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\r")
# Without a controlling terminal, Ctrl-C would send no signal.
_LOGIN = "import os, sys; os.login_tty(os.dup(0)); os.execv(sys.argv[1], sys.argv[1:])"


class Terminal:
    def __init__(self, process, master, slave, settings):
        self.process, self.master, self.slave = process, master, slave
        self._settings = settings
        self._bytes = b""
        self._seen = 0

    @property
    def raw(self):
        return self._bytes.decode(errors="replace")

    @property
    def restored(self):
        return termios.tcgetattr(self.slave) == self._settings

    def type(self, keys):
        # Python misses a Ctrl-C that falls between its prompt and its read, as no person's can.
        while "\x03" in keys and psutil.Process(self.process.pid).status() == psutil.STATUS_RUNNING:
            time.sleep(0.01)
        os.write(self.master, keys.encode())

    def expect(self, pattern):
        """The new text up to the end of `pattern`, without its escape sequences."""
        deadline = time.monotonic() + 120
        while not (found := re.search(pattern, text := _ESCAPE.sub("", self.raw)[self._seen :])):
            alive = self.process.poll() is None and time.monotonic() < deadline
            assert self._read() or alive, f"{pattern!r} never came:\n{text}"
        self._seen += found.end()
        return text[: found.end()]

    def finish(self):
        """The exit status."""
        deadline = time.monotonic() + 120
        while self.process.poll() is None:
            assert time.monotonic() < deadline, self.raw
            self._read()
        while self._read():
            pass
        assert "conquian_arena/" not in self.raw, self.raw
        return self.process.returncode

    def _read(self):
        ready, _, _ = select.select([self.master], [], [], 0.05)
        self._bytes += os.read(self.master, 1 << 16) if ready else b""
        return bool(ready)


@contextmanager
def on_terminal(*arguments, cwd, env=None):
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (24, 80))
    settings = termios.tcgetattr(slave)
    inherited = {key: value for key, value in os.environ.items() if key not in ("LINES", "COLUMNS")}
    process = subprocess.Popen(
        [sys.executable, "-S", "-c", _LOGIN, *COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=inherited | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | (env or {}),
        stdin=slave,
    )
    try:
        yield Terminal(process, master, slave, settings)
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
        os.close(master)
        os.close(slave)
