"""The seccomp filters, compiled once in the runner so that no bot has to load libseccomp.

The first is an allow list, loaded before anything of the bot runs. Among what it refuses are
new processes, sockets other than Unix streams, System V IPC, memfd, io_uring, tracing,
priorities, and each way for a stopped process to be sent SIGCONT (timer_create, F_SETOWN,
F_SETSIG, the parent-death signal). It leaves it to the back end to say where files may change.
Exceptions to it are filters of their own, since libseccomp cannot say "all but these arguments".

The last is called the seal. A Python bot's process loads it after connecting to the referee
and before importing the bot's code. It forbids new connections, exec and further filters.
"""

import errno
import fcntl
import mmap
import os
import platform
import resource
import signal
import socket
import sys
import termios
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from conquian_arena.sandbox import boot
from conquian_arena.sandbox.limits import SHARED_MAPPING

_HARMLESS = """
    read readv pread64 preadv write writev lseek close dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask
    pwrite64 pwritev preadv2 pwritev2 creat truncate ftruncate mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 link linkat symlink symlinkat msync
    brk mmap munmap mremap mprotect madvise pkey_alloc pkey_free pkey_mprotect get_mempolicy
    futex set_robust_list set_tid_address rseq membarrier arch_prctl sched_yield
    sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_min
    sched_get_priority_max getcpu exit exit_group execve restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack pause alarm getitimer setitimer nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 timerfd_create timerfd_settime timerfd_gettime
    connect shutdown sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg
    getsockname getpeername getsockopt setsockopt
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups
    getrlimit getrandom uname sysinfo
"""

# These succeed and do nothing. A real lock on a file that two processes can read would pass notes.
# Modes and owners cannot be confined to the scratch folder, and nothing there outlasts a crash.
_IGNORED = "flock chmod fchmod fchmodat chown fchown lchown fchownat fsync fdatasync"
_LOCKS = (6, 7, 37, 38)  # F_SETLK, F_SETLKW, and both for open file descriptions

# Libraries do without these when told that the file system lacks them.
_UNSUPPORTED = """
    fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    setxattr lsetxattr fsetxattr
"""


# Calls from this number on are recent, and libraries fall back to older ones only on ENOSYS.
# That is how clone3 and openat2, whose arguments a filter cannot read, become clone and openat.
_RECENT = range(424, 500)

_INT = 0xFFFF_FFFF
_LONG = 0xFFFF_FFFF_FFFF_FFFF
_CLONE_THREAD = 0x0001_0400  # with FILES, or each thread could have descriptors of its own
# VM, FS, SIGHAND, SYSVSEM, SETTLS, the three TID flags and DETACHED: no namespaces.
_THREAD_OPTIONS = 0x017C_0B00
_PRCTL_OPTIONS = (3, 15, 16, 0x53564D41)  # GET_DUMPABLE, SET_NAME, GET_NAME, SET_VMA
_CLOSE_RANGE_UNSHARE = 2

Condition = tuple[int, int, int]  # an argument's index, a mask, and the value under that mask
Rule = tuple[str | int, tuple[Condition, ...]]


@dataclass(frozen=True)
class Filters:
    first: bytes = b""
    seal: bytes = b""
    exceptions: bytes = b""
    landlock: bytes = b""  # further exceptions under Landlock
    old_landlock: bytes = b""  # and where it cannot guard truncation
    seccomp: int = 0  # the number of the call that loads them


def compile_filters() -> Filters:
    """The filters for this machine. OSError says why there can be none."""
    if platform.machine() not in ("x86_64", "aarch64") or sys.maxsize < 1 << 32:
        raise OSError("the system call filter needs a 64-bit Python on x86_64 or aarch64")
    try:
        import pyseccomp
    except (ImportError, RuntimeError, OSError) as error:
        raise OSError(f"{error}; install libseccomp (Debian and Ubuntu: libseccomp2)") from error

    def number(name: str) -> int:
        return int(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name))

    def build(default: int, actions: dict[int, list[Rule]]) -> bytes:
        program = pyseccomp.SyscallFilter(default)
        program.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
        for action, rules in actions.items():
            for call, conditions in rules:
                known = number(call) if isinstance(call, str) else call
                if known >= 0:  # aarch64 lacks the oldest calls
                    tests = (
                        pyseccomp.Arg(index, pyseccomp.MASKED_EQ, mask, value)
                        for index, mask, value in conditions
                    )
                    program.add_rule(action, known, *tests)
        return _export(program)

    def always(names: str) -> list[Rule]:
        return [(name, ()) for name in names.split()]

    refuse, ignore = pyseccomp.ERRNO(errno.EPERM), pyseccomp.ERRNO(0)
    allowed = [*always(_HARMLESS), *_allowed_with_conditions()]
    listed = {number(str(name)) for name, _ in allowed}
    recent: list[Rule] = [(call, ()) for call in _RECENT if call not in listed]
    first = {
        pyseccomp.ALLOW: allowed,
        ignore: [*always(_IGNORED), *_ignored_with_conditions()],
        pyseccomp.ERRNO(errno.EOPNOTSUPP): always(_UNSUPPORTED),
        pyseccomp.ERRNO(errno.ENOSYS): [*always("copy_file_range"), *recent],
        pyseccomp.ERRNO(errno.EINVAL): always("sendfile"),  # callers then read and write
    }
    # A larger buffer would be memory that no count includes.
    send_buffer = "setsockopt", ((1, _INT, socket.SOL_SOCKET), (2, _INT, socket.SO_SNDBUF))
    exceptions: dict[int, list[Rule]] = {ignore: [send_buffer], refuse: [*_large_shared_mappings()]}
    return Filters(
        first=build(refuse, first),
        seal=build(pyseccomp.ALLOW, {refuse: always("socket connect execve seccomp")}),
        exceptions=build(pyseccomp.ALLOW, exceptions),
        # The free space of the host's disk would show what another process has written.
        landlock=build(pyseccomp.ALLOW, {refuse: always("statfs fstatfs")}),
        old_landlock=build(pyseccomp.ALLOW, {refuse: always("truncate")}),
        seccomp=number("seccomp"),
    )


def _export(program: Any) -> bytes:
    reader, writer = os.pipe()  # the longest filter that the kernel takes fits in a pipe
    with open(reader, "rb") as code:
        with open(writer, "wb") as sink:
            program.export_bpf(sink)
        return code.read()


def _allowed_with_conditions() -> Iterator[Rule]:
    yield "clone", ((0, _INT & ~_THREAD_OPTIONS, _CLONE_THREAD),)
    yield "close_range", ((2, _CLOSE_RANGE_UNSHARE, 0),)
    yield "seccomp", ((0, _INT, boot.SECCOMP_SET_MODE_FILTER), (1, _INT, 1))

    # Before ABI 3, Landlock lets a file be emptied by opening it for reading with O_TRUNC.
    for call, flags in (("open", 1), ("openat", 2)):
        yield call, ((flags, os.O_TRUNC, 0),)
        for mode in (os.O_WRONLY, os.O_RDWR):
            yield call, ((flags, os.O_ACCMODE, mode),)

    # Streams only: a datagram reaches any named socket without a call to connect.
    for call in ("socket", "socketpair"):
        yield call, ((0, _INT, socket.AF_UNIX), (1, 0xF, socket.SOCK_STREAM))

    # A bot may signal only itself, and never with a job-control signal: a thread that sent
    # SIGCONT in a loop would cancel the referee's SIGSTOP.
    job_control = range(signal.SIGCONT, signal.SIGTTOU + 1)
    signals = [(_INT & ~15, 0), (_INT & ~7, 24), (_INT & ~31, 32)]
    signals += [(_INT, number) for number in range(16, 24) if number not in job_control]
    for call, index in (("kill", 1), ("tkill", 1), ("tgkill", 2)):
        for mask, value in signals:
            yield call, ((0, _INT, boot.OWN_PID), (index, mask, value))

    # A negative id names a CPU clock. The bot may read its own and its threads', not a rival's.
    for call in ("clock_gettime", "clock_getres", "clock_nanosleep"):
        for mask, value in ((1 << 31, 0), (4, 4), (_INT & ~3, _INT & ~7)):
            yield call, ((0, mask, value),)

    yield "prlimit64", ((0, _INT, 0), (2, _LONG, 0))
    yield "prlimit64", ((0, _INT, 0), (1, _INT, resource.RLIMIT_STACK))
    for option in _PRCTL_OPTIONS:
        yield "prctl", ((0, _INT, option),)
    for query in (5, 36):  # F_GETLK and F_OFD_GETLK, which find no lock of any bot
        yield "fcntl", ((1, _INT, query),)
    for name in ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL"):
        yield "fcntl", ((1, _INT, getattr(fcntl, name)),)
    for name in ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX"):
        yield "ioctl", ((1, _INT, getattr(termios, name)),)


def _ignored_with_conditions() -> Iterator[Rule]:
    for command in _LOCKS:
        yield "fcntl", ((1, _INT, command),)
    # Only with given times, as in shutil.copy2: Path.touch makes its file if the other form fails.
    for bit in range(3, 48):
        yield "utimensat", ((2, 1 << bit, 1 << bit),)


def _large_shared_mappings() -> Iterator[Rule]:
    shared = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    for bit in range(SHARED_MAPPING.bit_length() - 1, 57):
        yield "mmap", ((3, shared, shared), (1, 1 << bit, 1 << bit))
