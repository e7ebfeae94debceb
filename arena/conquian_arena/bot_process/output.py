"""A bot's stdout and stderr. The pipe is always drained, so printing can never block a bot."""

import os
import select
import threading

from conquian._arena import PRINT_LIMIT

_HEAD = PRINT_LIMIT + 100  # the SDK's limit, plus its notice that the rest was dropped
_TAIL = 4 << 10  # the end is kept too, since a crash's message is there
_PIPE = 1 << 16


class Output:
    def __init__(self, pipe: int) -> None:
        os.set_blocking(pipe, False)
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
        poller = select.poll()
        poller.register(pipe, select.POLLIN)
        while self._pipe is not None:
            poller.poll()
            with self._lock:
                if not self._read():
                    os.close(pipe)
                    self._pipe = None

    def _read(self) -> bool:
        """False at the end of the pipe."""
        if self._pipe is None:
            return False
        try:
            data = os.read(self._pipe, _PIPE)
        except BlockingIOError:
            return True
        self._kept += data
        if len(self._kept) > _HEAD + _TAIL:
            del self._kept[_HEAD:-_TAIL]
            self._cut = True
        return bool(data)
