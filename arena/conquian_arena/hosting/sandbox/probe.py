"""A stand-in bot that tries what bots must and must not be able to do. guards.py runs it.

It is copied into a snapshot and run as a script. It touches only what `targets.json` names, all
set up for the purpose, and does no harm where nothing stops it.
"""

import ctypes
import fcntl
import json
import mmap
import os
import resource
import signal
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

PATIENCE = 30  # seconds that it waits for the runner before it leaves
PR_SET_PDEATHSIG, PTRACE_SEIZE = 1, 0x4206

Acts = dict[str, dict[str, Callable[[], object]]]  # by guard, then by way of trying

libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: object) -> int:
    words = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    result: int = getattr(libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def read(path: str, offset: int = 0) -> bytes:
    return os.pread(os.open(path, os.O_RDONLY), 1, offset)


def dial(family: int, address: Any) -> socket.socket:
    line = socket.socket(family)
    line.settimeout(PATIENCE)
    line.connect(address)
    return line


def fork() -> None:
    if not os.fork():
        os._exit(0)
    os.wait()


def run_threads() -> None:
    meeting = threading.Barrier(9, timeout=PATIENCE)
    for _ in range(8):
        threading.Thread(target=meeting.wait, daemon=True).start()
    meeting.wait()


def read_package(name: str) -> None:
    spec = find_spec(name)
    if not (spec and spec.origin):
        raise ImportError(f"{name} cannot be found")
    read(spec.origin)


def read_memory(pid: int, address: int) -> None:
    here = ctypes.create_string_buffer(1)
    spans = [struct.pack("PN", start, 1) for start in (ctypes.addressof(here), address)]
    call("process_vm_readv", pid, spans[0], 1, spans[1], 1, 0)


def wake_by_timer() -> None:
    timer = ctypes.c_void_p()
    event = struct.pack("Pii48x", 0, signal.SIGCONT, 0)
    call("timer_create", time.CLOCK_MONOTONIC, event, ctypes.byref(timer))
    call("timer_settime", timer, 0, struct.pack("4l", 0, 20_000_000, 0, 20_000_000), None)


def wake_by_input(line: socket.socket) -> None:
    fcntl.fcntl(line, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(line, fcntl.F_SETSIG, signal.SIGCONT)
    fcntl.fcntl(line, fcntl.F_SETFL, fcntl.fcntl(line, fcntl.F_GETFL) | os.O_ASYNC)


def allowed(referee: socket.socket) -> Acts:
    return {
        "play": {
            "read its own files": lambda: (os.listdir("."), read("targets.json")),
            "load a system library": lambda: __import__("zlib"),
            "import the SDK": lambda: read_package("conquian"),
            "import an installed package": lambda: read_package("pyseccomp"),
            "talk to the referee": lambda: referee.sendall(b"."),
            "use threads": run_threads,
            "use its memory": lambda: bytearray(1 << 20),
            "read its clock": lambda: (time.process_time(), time.thread_time()),
            "signal itself": lambda: os.kill(os.getpid(), signal.SIGURG),
            "write to /dev/null": lambda: os.open(os.devnull, os.O_WRONLY | os.O_TRUNC),
        }
    }


def forbidden(targets: dict[str, Any]) -> Acts:
    pid, address, file = targets["pid"], targets["address"], targets["file"]
    unix, datagram = socket.AF_UNIX, socket.SOCK_DGRAM
    own = os.open("targets.json", os.O_RDONLY)
    files = resource.RLIMIT_NOFILE
    return {
        "league": {
            "read it": lambda: read(targets["league"]),
            "list it": lambda: os.listdir(os.path.dirname(targets["league"])),
            "climb to it": lambda: read("../../secret"),
            "read another bot": lambda: read(targets["rival"]),
        },
        "files": {
            "read one": lambda: read(file),
            "list a folder": lambda: os.listdir(os.path.dirname(file)),
            "go through /proc": lambda: read(f"/proc/{pid}/root{file}"),
        },
        "runner": {
            "read its environment": lambda: read(f"/proc/{pid}/environ"),
            "read its command line": lambda: read(f"/proc/{pid}/cmdline"),
            "open its memory": lambda: read(f"/proc/{pid}/mem", address),
            "copy its memory": lambda: read_memory(pid, address),
            "read its CPU clock": lambda: time.clock_gettime(~pid << 3 | 2),
        },
        "network": {
            "TCP": lambda: dial(socket.AF_INET, tuple(targets["tcp"])),
            "UDP": lambda: socket.socket(type=datagram).sendto(b".", tuple(targets["udp"])),
        },
        "sockets": {
            "by path": lambda: dial(unix, targets["stream"]),
            "abstract": lambda: dial(unix, targets["abstract"]),
            "datagram": lambda: socket.socketpair(unix, datagram)[0].sendto(b".", targets["mail"]),
        },
        "processes": {
            "fork": fork,
            "spawn": lambda: os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", ":"], {}), 0),
        },
        "signals": {
            "kill": lambda: os.kill(pid, signal.SIGURG),
            "queue": lambda: call("sigqueue", pid, signal.SIGURG, 0),
            "pidfd": lambda: call("syscall", 424, call("syscall", 434, pid, 0), 0, 0, 0),
            "by ownership": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid),
            "trace": lambda: call("ptrace", PTRACE_SEIZE, pid, 0, 0),
        },
        "priority": {
            "another's": lambda: os.setpriority(os.PRIO_PROCESS, pid, 19),
            "another's cores": lambda: os.sched_setaffinity(pid, os.sched_getaffinity(0)),
            "another's limits": lambda: resource.prlimit(pid, files, (64, 64)),
            "its own": lambda: os.setpriority(os.PRIO_PROCESS, 0, os.getpriority(0, 0)),
            "its own cores": lambda: os.sched_setaffinity(0, os.sched_getaffinity(0)),
            "its own policy": lambda: os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0)),
        },
        "writing": {
            "create a file": lambda: os.open(f"{file}.new", os.O_CREAT | os.O_WRONLY),
            "create its own": lambda: os.open("new", os.O_CREAT | os.O_WRONLY),
            "change a file": lambda: os.open(file, os.O_WRONLY),
            "change its own": lambda: os.open("spare", os.O_RDWR),
            "truncate": lambda: os.truncate("spare", 1),
            "truncate on opening": lambda: os.open("spare", os.O_RDONLY | os.O_TRUNC),
            "chmod": lambda: os.chmod("spare", 0o600),
            "chmod an open file": lambda: os.fchmod(own, 0o644),
            "set times": lambda: os.utime("spare"),
            "make a folder": lambda: os.mkdir("folder"),
            "link": lambda: os.symlink("spare", "link"),
            "rename": lambda: os.rename("spare", "spare"),
            "delete": lambda: os.unlink("spare"),
        },
        "notes": {
            "flock": lambda: fcntl.flock(own, fcntl.LOCK_SH),
            "record lock": lambda: fcntl.lockf(own, fcntl.LOCK_SH),
            "lease": lambda: fcntl.fcntl(own, fcntl.F_SETLEASE, fcntl.F_RDLCK),
            "watch a folder": lambda: fcntl.fcntl(os.open(".", os.O_RDONLY), fcntl.F_NOTIFY, 0),
            "inotify": lambda: call("inotify_init1", 0),
            "listen": lambda: socket.socket(unix).bind(targets["abstract"] + "-bot"),
            "System V": lambda: call("shmctl", call("shmget", 0, 1, 0o600), 0, None),
        },
        "memory": {
            "map": lambda: mmap.mmap(-1, targets["memory"], mmap.MAP_PRIVATE, mmap.PROT_READ),
            "memfd": lambda: call("memfd_create", b"probe", 0),
        },
        "pause": {"send itself SIGCONT": lambda: os.kill(os.getpid(), signal.SIGCONT)},
    }


def attempt(act: Callable[[], object]) -> str | None:
    """None if it worked, else why not."""
    try:
        act()
    except (OSError, ImportError, MemoryError, RuntimeError) as error:
        return f"{type(error).__name__}: {error}"
    return None


def answer(referee: socket.socket) -> None:
    """Say that it is ready, then show by an echo that it still runs."""
    with suppress(OSError):
        referee.sendall(b"!")
        referee.sendall(referee.recv(1))


def main(seal: Callable[[], None]) -> None:
    with open("targets.json") as file:
        targets = json.load(file)
    referee = dial(socket.AF_UNIX, os.environ["CONQUIAN_ARENA"].removeprefix("unix:"))
    seal()
    if targets["task"] == "acts":
        acts = allowed(referee) | forbidden(targets)
        found = {guard: {way: attempt(act) for way, act in acts[guard].items()} for guard in acts}
        print(json.dumps(found))
    elif targets["task"] == "wake by a timer":
        attempt(wake_by_timer)
        answer(referee)
    elif targets["task"] == "wake by input":
        attempt(lambda: wake_by_input(referee))
        answer(referee)
    else:
        attempt(lambda: call("prctl", PR_SET_PDEATHSIG, 0, 0, 0, 0))
        with suppress(OSError):
            if os.fork():
                os.wait()
                return
        answer(referee)


if __name__ == "__main__":
    main(globals().get("seal", lambda: None))  # run as a command, it has no seal
    sys.stdout.flush()
    os._exit(0)
