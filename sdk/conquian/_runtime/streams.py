"""A bot's standard streams, through which each print is logged with the game that made it."""

import io
import os
import sys
from contextlib import suppress
from typing import Any

from conquian._runtime.protocol import PRINT_LIMIT


class Streams:
    """Making one replaces `sys.stdin`, `sys.stdout` and `sys.stderr`."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.room = PRINT_LIMIT
        # When a request has one question, all output belongs to that game. It is then written
        # straight to stdout, so that it is not lost if the process dies.
        self.direct = True
        self.input_was_read = False
        self._stdout, self._stderr = self._output("<stdout>", 1), self._output("<stderr>", 2)
        stdin = io.TextIOWrapper(io.BufferedReader(_Input(self)), encoding="utf-8")
        for name, stream in (("stdin", stdin), ("stdout", self._stdout), ("stderr", self._stderr)):
            vars(stream)["mode"] = "r" if stream is stdin else "w"
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)

    def _output(self, name: str, descriptor: int) -> io.TextIOWrapper:
        raw = _Output(self, name, descriptor)
        return io.TextIOWrapper(raw, "utf-8", "backslashreplace", "\n", write_through=True)

    def write(self, data: memoryview) -> None:
        if self.room > 0:
            part = bytes(data[: self.room])
            self.room -= len(part)
            if not self.room:
                part += b"\n[the rest of this move's output was dropped]\n"
            if self.direct:
                os.write(1, part)
            else:
                self.kept += part

    def flush(self) -> None:
        """Empty any buffer that the bot has put in front of these streams."""
        if sys.stdout is not self._stdout or sys.stderr is not self._stderr:
            for stream in (sys.stdout, sys.stderr):
                with suppress(Exception):  # the bot may have put anything there
                    stream.flush()

    def take(self) -> str:
        text = self.kept.decode(errors="replace")
        self.kept.clear()
        return text


class _Output(io.RawIOBase):
    mode = "wb"

    def __init__(self, streams: Streams, name: str, descriptor: int) -> None:
        self.name = name
        self._streams = streams
        self._descriptor = descriptor

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        """Stays open, whatever a bot does with `sys.stdout`."""

    def write(self, data: Any) -> int:
        view = memoryview(data).cast("B")
        self._streams.write(view)
        return len(view)


class _Input(io.RawIOBase):
    """Empty. It notes an attempt to read, which explains the error that follows."""

    name = "<stdin>"

    def __init__(self, streams: Streams) -> None:
        self._streams = streams

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        self._streams.input_was_read = True
        return 0
