"""The Landlock back end: a ruleset that the runner builds and the bot's process enters."""

import ctypes
import fcntl
import os
import stat
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from conquian_arena.sandbox.boot import libc
from conquian_arena.sandbox.readable_paths import DEVICES

TRUNCATE_ABI = 3  # the first that can keep a process from emptying a file
SOCKETS_ABI = 9  # the first that can keep a process from Unix sockets with a path

_CREATE_RULESET, _ADD_RULE = 444, 445
_ASK_VERSION = _PATH_BENEATH = 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_MAKE_LINK, _MOVE, _TRUNCATE, _RESOLVE_UNIX = 1 << 12, 1 << 13, 1 << 14, 1 << 16
_SCRATCH_RIGHTS = (
    (_READ_FILE | _READ_DIR | _WRITE_FILE | _TRUNCATE)
    | (_MAKE_FILE | _MAKE_DIR | _MAKE_LINK)
    | (_REMOVE_FILE | _REMOVE_DIR | _MOVE)
)
_FILE_RIGHTS_SINCE = {1: (1 << 13) - 1, 2: _MOVE, 3: _TRUNCATE, 5: 1 << 15, 9: _RESOLVE_UNIX}
_TCP_ABI, _TCP = 4, 0b11  # bind and connect
_SCOPES_ABI, _SCOPES = 6, 0b11  # abstract sockets and signals


def version() -> int:
    """The kernel's Landlock ABI. OSError if it has none."""
    try:
        return _call(_CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError as error:
        raise OSError(f"this kernel does not offer Landlock ({error.strerror})") from error


@contextmanager
def ruleset(
    abi: int, readable: Iterable[str], listable: Iterable[str], socket: Path, scratch: str
) -> Iterator[int]:
    """A ruleset that denies everything that `abi` can deny, except these paths."""
    handled = sum(rights for since, rights in _FILE_RIGHTS_SINCE.items() if abi >= since)
    attributes = struct.pack(
        "QQQ", handled, _TCP if abi >= _TCP_ABI else 0, _SCOPES if abi >= _SCOPES_ABI else 0
    )
    # If our standard streams are closed, this descriptor could be 0, 1 or 2, which the child
    # replaces. So it is moved to 3 or above.
    created = _call(_CREATE_RULESET, attributes, len(attributes), 0)
    try:
        rules = fcntl.fcntl(created, fcntl.F_DUPFD_CLOEXEC, 3)
    finally:
        os.close(created)
    try:
        for path in readable:
            with suppress(FileNotFoundError):  # uninstalled since the run began
                _allow(rules, path, _EXECUTE | _READ_FILE | _READ_DIR)
        for path in listable:
            _allow(rules, path, _READ_DIR)
        for path in DEVICES:
            _allow(rules, path, _READ_FILE | (_WRITE_FILE if path == os.devnull else 0))
        _allow(rules, scratch, _SCRATCH_RIGHTS & handled)
        if abi >= SOCKETS_ABI:
            _allow(rules, str(socket), _RESOLVE_UNIX)
        yield rules
    finally:
        os.close(rules)


def _allow(rules: int, path: str, rights: int) -> None:
    target = os.open(path, os.O_PATH)
    try:
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            rights &= ~_READ_DIR
        _call(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
    finally:
        os.close(target)


def _call(*arguments: int | bytes | None) -> int:
    words = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    result: int = libc.syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
