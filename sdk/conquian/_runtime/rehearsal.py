"""Notes what a sandbox would refuse, for `conquian check` on a system that has none.

It prevents nothing, and sees only what Python's audit events show: not what compiled code does.
"""

import json
import os
import sys
from collections.abc import Iterable
from types import FrameType
from typing import Any

from conquian._runtime import advice
from conquian._runtime.traces import own_path

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_NETWORK_EVENTS = {
    "socket.bind", "socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto",
}  # fmt: skip
_PROCESS_EVENTS = {
    "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.startfile", "os.system",
    "subprocess.Popen", "_winapi.CreateProcess",
}  # fmt: skip
# Their first argument is a path, and their last a folder's descriptor, or -1.
_CHANGE_EVENTS = {"os.mkdir", "os.remove", "os.rename", "os.rmdir"}
# These probe the system, and go on if they are refused. So do libraries while they are imported.
_PROBING_MODULES = {"importlib._bootstrap", "linecache", "mimetypes", "platform", "zoneinfo"}


def note_refusals(log: str, ours: Iterable[str]) -> None:
    """From now on, append each act to the file `log`, as a line of JSON: its place and advice.

    `ours` are the folders of the SDK and the examples, which a bot may read.
    """
    sys.addaudithook(_Rehearsal(log, ours).hear)


class _Rehearsal:
    def __init__(self, log: str, ours: Iterable[str]) -> None:
        self._ours = tuple(ours)
        self._log = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._root, self._scratch = os.getcwd(), os.environ["TMPDIR"]
        self._files = set(advice.paths_in(self._root))
        self._folded = {path.casefold() for path in self._files}
        self._noted: set[tuple[str, str]] = set()

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not (why := self._advice(event, arguments)):
            return
        place = self._place(sys._getframe(1))
        if place and (place, why) not in self._noted:
            self._noted.add((place, why))
            os.write(self._log, json.dumps([place, why]).encode() + b"\n")

    def _advice(self, event: str, arguments: tuple[Any, ...]) -> str:
        if event == "open":
            return self._on_file(arguments[0], writing=bool(arguments[2] & _WRITE_FLAGS))
        if event in _CHANGE_EVENTS and arguments[-1] == -1:
            # The sandbox too lets a bot make sure of a folder that it has.
            is_there = event == "os.mkdir" and os.path.isdir(arguments[0])
            return "" if is_there else self._on_file(arguments[0], writing=True)
        if event == "import":  # on macOS, this is the only sign that multiprocessing starts one
            return advice.PROCESSES if arguments[0].startswith("multiprocessing.popen_") else ""
        if event in _NETWORK_EVENTS:
            return advice.NETWORK
        return advice.PROCESSES if event in _PROCESS_EVENTS else ""

    def _on_file(self, name: Any, *, writing: bool) -> str:
        if isinstance(name, int) or name == os.devnull:
            return ""
        path = os.path.abspath(os.fsdecode(name))
        if own_path(path, self._scratch):
            return ""
        if inside := own_path(path, self._root):
            asked = inside.replace(os.sep, "/")
            if writing:
                return advice.WRITING
            is_miscased = asked not in self._files and asked.casefold() in self._folded
            return advice.on_missing_file(asked, self._root) if is_miscased else ""
        is_readable = any(own_path(path, top) for top in (sys.base_prefix, *sys.path, *self._ours))
        return "" if is_readable and not writing else advice.OUTSIDE

    def _place(self, frame: FrameType | None) -> str:
        """The line of the bot's that led to this act, or "" if the bot is not to blame."""
        while frame is not None:
            code, module = frame.f_code, frame.f_globals.get("__name__")
            # Windows makes a pair of sockets, as asyncio needs, by way of the network.
            if module in _PROBING_MODULES or code.co_name.endswith("socketpair"):
                return ""
            if code.co_filename.startswith(self._root + os.sep):
                return f"{own_path(code.co_filename, self._root)}, line {frame.f_lineno}"
            frame = frame.f_back
        return ""
