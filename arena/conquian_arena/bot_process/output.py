"""A bot's stdout and stderr. The pipe is always drained, so printing can never block a bot."""

import os
import select
import sys
import threading
import time

from conquian._arena import PRINT_LIMIT

_HEAD = PRINT_LIMIT + 100  # the SDK's limit, plus its notice that the rest was dropped
_TAIL = 4 << 10  # the end is kept too, since a crash's message is there
_PIPE = 1 << 16

if sys.platform == "win32":  # which cannot wait on a pipe without reading it
    import msvcrt
    from _winapi import PeekNamedPipe

    def _is_ready(pipe: int) -> bool:
        try:
            return PeekNamedPipe(msvcrt.get_osfhandle(pipe))[0] > 0
        except BrokenPipeError:
            return True

    def _wait_for(pipe: int) -> None:
        while not _is_ready(pipe):
            time.sleep(0.01)

else:

    def _is_ready(pipe: int, milliseconds: int | None = 0) -> bool:
        poller = select.poll()
        poller.register(pipe, select.POLLIN)
        return bool(poller.poll(milliseconds))

    def _wait_for(pipe: int) -> None:
        _is_ready(pipe, None)


class Output:
    def __init__(self, pipe: int) -> None:
        self._pipe: int | None = pipe
        self._lock = threading.Lock()
        self._kept = bytearray()
        self._cut = False
        threading.Thread(target=self._drain, args=(pipe,), daemon=True).start()

    def take(self) -> str:
        """All that was printed since the last call, with the middle cut out if it is long."""
        with self._lock:
            self._read()
            if self._cut:
                self._kept[_HEAD:_HEAD] = b"\n[output was dropped here]\n"
            text = self._kept.decode(errors="replace")
            self._kept.clear()
            self._cut = False
        return text

    def _drain(self, pipe: int) -> None:
        """Runs until the bot's end of the pipe closes, at the latest when the bot dies."""
        while self._pipe is not None:
            _wait_for(pipe)
            with self._lock:
                if not self._read():
                    os.close(pipe)
                    self._pipe = None

    def _read(self) -> bool:
        """False at the end of the pipe."""
        if self._pipe is None:
            return False
        if not _is_ready(self._pipe):
            return True
        data = os.read(self._pipe, _PIPE)
        self._kept += data
        if len(self._kept) > _HEAD + _TAIL:
            del self._kept[_HEAD:-_TAIL]
            self._cut = True
        return bool(data)
