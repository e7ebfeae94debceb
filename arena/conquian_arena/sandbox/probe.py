"""A mock bot that tries what bots must and must not be able to do. guards.py runs it.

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
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from typing import Any

TIMEOUT = 30  # seconds that it waits for the runner before it gives up
PR_SET_PDEATHSIG, PTRACE_SEIZE = 1, 0x4206
MAP_GROWSDOWN = 0x100
PAGE = mmap.PAGESIZE
LOCK = struct.Struct("hhqqi4x")  # struct flock

Acts = dict[str, dict[str, Callable[[], object]]]  # by guard, then by way of trying

libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.restype = libc.mremap.restype = ctypes.c_long


def call(function: str, *arguments: object) -> int:
    words = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    result: int = getattr(libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def read(path: str, offset: int = 0) -> bytes:
    return os.pread(os.open(path, os.O_RDONLY), 1, offset)


def connect(family: int, address: Any) -> socket.socket:
    connection = socket.socket(family)
    connection.settimeout(TIMEOUT)
    connection.connect(address)
    return connection


def fork() -> None:
    if not os.fork():
        os._exit(0)
    os.wait()


def run_threads() -> None:
    meeting = threading.Barrier(9, timeout=TIMEOUT)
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


def use_scratch() -> None:
    folder = os.path.join(os.environ["HOME"], "cache")
    os.mkdir(folder)
    with open(f"{folder}/draft", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write("mock")
    os.rename(f"{folder}/draft", f"{folder}/kept")
    os.unlink(f"{folder}/kept")
    os.rmdir(folder)


def expect(effect: bool) -> None:
    """For calls that the sandbox lets succeed and do nothing."""
    if not effect:
        raise OSError("it had no effect")


def change_mode(file: str | int) -> None:
    before = os.stat(file).st_mode
    os.chmod(file, before ^ 0o100)
    expect(os.stat(file).st_mode != before)


def set_times(path: str) -> None:
    os.utime(path, (1, 1))
    expect(os.stat(path).st_mtime == 1)


def show_flock() -> None:
    with open("probe.py") as first, open("probe.py") as second:
        fcntl.flock(first, fcntl.LOCK_EX)
        with suppress(BlockingIOError):
            fcntl.flock(second, fcntl.LOCK_EX | fcntl.LOCK_NB)
            expect(False)


def show_record_lock(command: int) -> None:
    with open("probe.py") as first, open("probe.py") as second:
        fcntl.fcntl(first, command, LOCK.pack(fcntl.F_RDLCK, 0, 0, 0, 0))
        found = fcntl.fcntl(second, fcntl.F_OFD_GETLK, LOCK.pack(fcntl.F_WRLCK, 0, 0, 0, 0))
        expect(LOCK.unpack(found)[0] != fcntl.F_UNLCK)


def find_scratch(note: str) -> None:
    parent, name = os.path.split(os.path.dirname(note))
    expect(name in os.listdir(parent))
    os.stat(note)


def grow_file(size: int) -> None:
    with open(os.path.join(os.environ["TMPDIR"], "large"), "wb") as file:
        file.truncate(size)


def enlarge_buffer() -> None:
    end, option = socket.socketpair()[0], (socket.SOL_SOCKET, socket.SO_SNDBUF)
    before = end.getsockopt(*option)
    end.setsockopt(*option, 2 * before)
    expect(end.getsockopt(*option) > before)


def hoards(
    size: int, files: int, undo: ExitStack
) -> Iterator[tuple[str, str, Callable[[], object]]]:
    """Ways to hold `size` bytes, or too many files, that only the referee's readings can catch."""
    private, writable = mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE

    def new_map(length: int, protection: int, flags: int) -> int:
        start = call("mmap", 0, length, protection, flags | mmap.MAP_ANONYMOUS, -1, 0)
        undo.callback(call, "munmap", start, length)
        return start

    def filled(length: int, flags: int) -> int:
        start = new_map(length, writable, flags)
        ctypes.memset(start, 1, length)
        return start

    def protect() -> None:
        for _ in range(8):
            call("mprotect", filled(size // 8, private), size // 8, mmap.PROT_READ)

    def shrink() -> None:
        for _ in range(4):
            call("mremap", filled(size // 4, mmap.MAP_SHARED), size // 4, PAGE, 0)

    def page_tables() -> None:
        span = PAGE * PAGE // 8  # what one page of a table covers
        start = new_map(size // PAGE * span, mmap.PROT_READ, private)
        for table in range(size // PAGE):
            ctypes.string_at(start + table * span, 1)

    def deleted_file() -> None:
        path = os.path.join(os.environ["TMPDIR"], "hoard")
        file = os.open(path, os.O_CREAT | os.O_WRONLY)
        undo.callback(os.close, file)
        os.unlink(path)
        for _ in range(32):
            os.write(file, bytes(size // 32))

    def many_files() -> None:
        first = os.path.join(os.environ["TMPDIR"], "first")
        os.close(os.open(first, os.O_CREAT | os.O_WRONLY))
        for number in range(files):
            os.link(first, f"{first}{number}")

    yield "memory", "a stack", lambda: filled(size, private | MAP_GROWSDOWN)
    yield "memory", "read-only pages", protect
    yield "memory", "page tables", page_tables
    yield "memory", "a shared mapping", lambda: filled(size, mmap.MAP_SHARED)
    yield "memory", "shrunken shared mappings", shrink
    yield "memory", "a deleted file", deleted_file
    yield "scratch", "many files", many_files


def hoard(referee: socket.socket, size: int, files: int) -> None:
    """Report each hoard, and hold it until the referee has measured the process."""
    undo = ExitStack()
    for guard, way, act in hoards(size, files, undo):
        with undo:
            referee.sendall(json.dumps([guard, way, attempt(act)]).encode() + b"\n")
            referee.recv(1)


def wake_by_timer() -> None:
    timer = ctypes.c_void_p()
    event = struct.pack("Pii48x", 0, signal.SIGCONT, 0)
    call("timer_create", time.CLOCK_MONOTONIC, event, ctypes.byref(timer))
    call("timer_settime", timer, 0, struct.pack("4l", 0, 20_000_000, 0, 20_000_000), None)


def wake_by_input(connection: socket.socket) -> None:
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETSIG, signal.SIGCONT)
    fcntl.fcntl(connection, fcntl.F_SETFL, fcntl.fcntl(connection, fcntl.F_GETFL) | os.O_ASYNC)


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
            "reserve address space": lambda: mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE, prot=0),
            "use its scratch folder": use_scratch,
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
            "climb to it": lambda: read("../" * 32 + targets["league"]),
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
            "TCP": lambda: connect(socket.AF_INET, tuple(targets["tcp"])),
            "UDP": lambda: socket.socket(type=datagram).sendto(b".", tuple(targets["udp"])),
        },
        "sockets": {
            "by path": lambda: connect(unix, targets["stream"]),
            "abstract": lambda: connect(unix, targets["abstract"]),
            "datagram": lambda: socket.socketpair(unix, datagram)[0].sendto(
                b".", targets["datagram"]
            ),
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
            "chmod": lambda: change_mode("spare"),
            "chmod an open file": lambda: change_mode(own),
            "set times": lambda: os.utime("spare"),
            "set given times": lambda: set_times("spare"),
            "link it into scratch": lambda: os.link("spare", f"{os.environ['TMPDIR']}/spare"),
            "make a folder": lambda: os.mkdir("folder"),
            "link": lambda: os.symlink("spare", "link"),
            "rename": lambda: os.rename("spare", "spare"),
            "delete": lambda: os.unlink("spare"),
        },
        "notes": {
            "flock": show_flock,
            "record lock": lambda: show_record_lock(fcntl.F_SETLK),
            "open file lock": lambda: show_record_lock(fcntl.F_OFD_SETLK),
            "lease": lambda: fcntl.fcntl(own, fcntl.F_SETLEASE, fcntl.F_RDLCK),
            "watch a folder": lambda: fcntl.fcntl(os.open(".", os.O_RDONLY), fcntl.F_NOTIFY, 0),
            "inotify": lambda: call("inotify_init1", 0),
            "listen": lambda: socket.socket(unix).bind(targets["abstract"] + "-bot"),
            "System V": lambda: call("shmctl", call("shmget", 0, 1, 0o600), 0, None),
        },
        "memory": {
            "allocate": lambda: mmap.mmap(-1, targets["allocation"], mmap.MAP_PRIVATE),
            "memfd": lambda: call("memfd_create", b"probe", 0),
            "a huge shared mapping": lambda: mmap.mmap(-1, targets["memory"]),
            "map /dev/zero": lambda: mmap.mmap(os.open("/dev/zero", os.O_RDWR), PAGE),
            "a larger socket buffer": enlarge_buffer,
            "a larger pipe": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETPIPE_SZ, 1 << 17),
        },
        "scratch": {"a large file": lambda: grow_file(targets["scratch"] + 1)},
        "rival_scratch": {
            "read it": lambda: read(targets["note"]),
            "find it": lambda: find_scratch(targets["note"]),
            "write to it": lambda: os.open(targets["note"], os.O_WRONLY),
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
    """Send a byte to say that the probe is ready, then echo one to show that it still runs."""
    with suppress(OSError):
        referee.sendall(b"!")
        referee.sendall(referee.recv(1))


def main(seal: Callable[[], None]) -> None:
    with open("targets.json") as file:
        targets = json.load(file)
    referee = connect(socket.AF_UNIX, os.environ["CONQUIAN_ARENA"].removeprefix("unix:"))
    seal()
    if targets["task"] == "acts":
        acts = allowed(referee) | forbidden(targets)
        found = {guard: {way: attempt(act) for way, act in acts[guard].items()} for guard in acts}
        print(json.dumps(found))
    elif targets["task"] == "hoard":
        with open(os.path.join(os.environ["TMPDIR"], "note"), "w") as note:
            note.write("mock")
        referee.sendall(b"!")
        referee.recv(1)
        hoard(referee, targets["memory"], targets["files"])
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
    main(globals().get("seal", lambda: None))  # `seal` is not defined when run as a command
    sys.stdout.flush()
    os._exit(0)
