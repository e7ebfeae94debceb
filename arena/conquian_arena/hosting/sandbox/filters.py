"""The two seccomp filters, compiled once in the runner so that no bot pays for libseccomp.

The first is an allow list, loaded before anything of the bot runs. What it leaves out matters
most: new processes, sockets other than Unix streams, every change to a file or its metadata,
locks, System V and POSIX IPC, memfd, io_uring, tracing, priorities, and each way for a stopped
process to be sent SIGCONT (timer_create, F_SETOWN, F_SETSIG, the parent-death signal).

The second, the seal, is loaded by a Python bot once it has reached the referee.
"""

import errno
import fcntl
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

from conquian_arena.hosting.sandbox import boot

_HARMLESS = """
    read readv pread64 preadv write writev lseek close close_range dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask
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

# Calls from this number on are recent, and libraries fall back to older ones only on ENOSYS.
# That is how clone3 and openat2, whose arguments a filter cannot read, become clone and openat.
_RECENT = range(424, 500)

_INT = 0xFFFF_FFFF
_LONG = 0xFFFF_FFFF_FFFF_FFFF
_CLONE_THREAD = 0x0001_0000
# VM, FS, FILES, SIGHAND, SYSVSEM, SETTLS, the three TID flags and DETACHED: no namespaces.
_THREAD_OPTIONS = 0x017C_0F00
_PRCTL_OPTIONS = (3, 15, 16, 0x53564D41)  # GET_DUMPABLE, SET_NAME, GET_NAME, SET_VMA
_SHARED_FUTEX_WAKES = (1, 3, 4, 5, 10)  # WAKE, REQUEUE, CMP_REQUEUE, WAKE_OP, WAKE_BITSET

Condition = tuple[int, int, int]  # an argument's index, a mask, and the value under that mask
Rule = tuple[str | int, tuple[Condition, ...]]


@dataclass(frozen=True)
class Filters:
    first: bytes = b""
    seal: bytes = b""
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

    refuse = pyseccomp.ERRNO(errno.EPERM)
    harmless = {number(name) for name in _HARMLESS.split()}
    first: dict[int, list[Rule]] = {
        pyseccomp.ALLOW: [*((call, ()) for call in sorted(harmless)), *_allowed_in_part()],
        pyseccomp.ERRNO(errno.ENOSYS): [(call, ()) for call in _RECENT if call not in harmless],
    }
    seal = {refuse: list(_sealed())}
    return Filters(build(refuse, first), build(pyseccomp.ALLOW, seal), number("seccomp"))


def _export(program: Any) -> bytes:
    reader, writer = os.pipe()  # the longest filter that the kernel takes fits in a pipe
    with open(reader, "rb") as code:
        with open(writer, "wb") as sink:
            program.export_bpf(sink)
        return code.read()


def _allowed_in_part() -> Iterator[Rule]:
    yield "clone", ((0, _INT & ~_THREAD_OPTIONS, _CLONE_THREAD),)
    yield "seccomp", ((0, _INT, boot.SECCOMP_SET_MODE_FILTER), (1, _INT, 1))

    # Before ABI 3, Landlock lets a file be emptied by opening it for reading with O_TRUNC.
    for call, flags in (("open", 1), ("openat", 2)):
        yield call, ((flags, os.O_TRUNC, 0),)
        for mode in (os.O_WRONLY, os.O_RDWR):
            yield call, ((flags, os.O_ACCMODE, mode),)

    # Streams only: a datagram reaches any named socket without a call to connect.
    for call in ("socket", "socketpair"):
        yield call, ((0, _INT, socket.AF_UNIX), (1, 0xF, socket.SOCK_STREAM))

    # Signals go to the bot itself, and job control is the referee's: a thread that sent SIGCONT
    # in a loop would cancel its pause.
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
    for name in ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL"):
        yield "fcntl", ((1, _INT, getattr(fcntl, name)),)
    for name in ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX"):
        yield "ioctl", ((1, _INT, getattr(termios, name)),)


def _sealed() -> Iterator[Rule]:
    for call in ("socket", "connect", "execve", "seccomp"):
        yield call, ()
    # Two processes that map one file can signal through a futex in it. musl's threads need these.
    if platform.libc_ver()[0] == "glibc":
        for operation in _SHARED_FUTEX_WAKES:
            yield "futex", ((1, 0xFF, operation),)
