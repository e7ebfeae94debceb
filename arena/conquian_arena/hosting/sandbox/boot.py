"""The first code in a bot's process: it confines itself, reports, and becomes the bot.

It runs as a script, thousands of times a league, so it imports nothing of the arena and little
else. Its standard streams start as a socket to the runner (see child.py), which sends the plan.
Whatever is printed before READY is a failure of the sandbox; nothing of the bot has run by then.
"""

import builtins
import ctypes
import gc
import marshal
import os
import resource
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

READY = b"\0"
ENDED = b"\1"  # leads the keeper's report
OWN_PID = 0x7E57AB1E  # stands in a compiled filter for the pid, which is only known here

SIGKILL = 9
PR_SET_PDEATHSIG, PR_SET_NO_NEW_PRIVS = 1, 38
CAPABILITY_VERSION_3 = 0x20080522
LANDLOCK_RESTRICT_SELF = 446
SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC = 1, 1

libc = ctypes.CDLL(None, use_errno=True)


class Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


class Packages:
    """Imports packages from folders whose parents, such as a checkout, stay hidden."""

    def __init__(self, folders: dict[str, str]) -> None:
        self.folders = folders

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.folders:
            return None
        origin = os.path.join(self.folders[name], "__init__.py")
        spec = ModuleSpec(name, SourceFileLoader(name, origin), origin=origin)
        spec.submodule_search_locations = [self.folders[name]]
        spec.has_location = True
        return spec


def call(purpose: str, function: str, *arguments: object) -> None:
    words = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    if getattr(libc, function)(*words):
        raise OSError(f"cannot {purpose}: {os.strerror(ctypes.get_errno())}")


def receive_plan() -> "dict[str, Any]":
    with open(0, "rb", closefd=False) as runner:
        plan: dict[str, Any] = marshal.loads(runner.read(int.from_bytes(runner.read(4))))
    return plan


def status_of(end: "os.waitid_result") -> int:
    return end.si_status if end.si_code == os.CLD_EXITED else -end.si_status


def fork_below_keeper(output: int) -> None:
    """Return in a child. The first process of a pid namespace would ignore its own abort().

    The keeper reports the bot's end, and holds on to its pid until the runner hangs up.
    """
    if pid := os.fork():
        try:
            os.close(output)
            end = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
            assert end is not None
            os.write(1, ENDED + b"%d" % status_of(end))
            os.read(0, 1)
        finally:
            os.wait()
            os._exit(0)


def set_limits(limits: dict[str, int], *, strict: bool) -> None:
    for name, wanted in limits.items():
        try:
            hard = resource.getrlimit(getattr(resource, name))[1]
            value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(getattr(resource, name), (value, value))
        except (AttributeError, OSError, ValueError):
            if strict:
                raise


def load_filter(seccomp: int, code: bytes) -> None:
    code = code.replace(OWN_PID.to_bytes(4, sys.byteorder), os.getpid().to_bytes(4, sys.byteorder))
    program = ctypes.byref(Filter(len(code) // 8, code))
    mode = SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC
    call("load a seccomp filter", "syscall", seccomp, *mode, program)


def confine(plan: "dict[str, Any]") -> None:
    contained = bool(plan["filter"])
    if contained:
        call("give up new privileges", "prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        header, nothing = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
        call("drop capabilities", "capset", header, nothing)
    if plan["ruleset"] is not None:
        call("enter Landlock", "syscall", LANDLOCK_RESTRICT_SELF, plan["ruleset"], 0)
        os.close(plan["ruleset"])
    if plan["linux"]:
        call("set the parent-death signal", "prctl", PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)
    set_limits(plan["limits"], strict=contained)
    if contained:
        load_filter(plan["seccomp"], plan["filter"])


def hand_over(plan: "dict[str, Any]") -> None:
    """Report, wait until the runner has tied this process to itself, and leave its socket."""
    # A folder that the sandbox hides by mistake must not pass for the bot's failed import.
    for folder in (os.getcwd(), *plan["path"], *plan["sdk"].values()):
        os.close(os.open(folder, os.O_RDONLY))
    empty = os.open(os.devnull, os.O_RDONLY)
    os.write(1, READY)
    if os.read(0, 1) != READY:
        os._exit(1)
    for source, stream in ((empty, 0), (plan["output"], 1), (plan["output"], 2)):
        os.dup2(source, stream)
    os.close(empty)
    os.close(plan["output"])


def run_command(plan: "dict[str, Any]") -> None:
    import signal

    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execve(plan["command"][0], plan["command"], plan["environment"])
    except OSError as error:
        print(f"Cannot run {plan['command'][0]}: {error.strerror}.", file=sys.stderr)
        sys.exit(127)


def run_python(plan: "dict[str, Any]") -> None:
    def seal() -> None:
        if plan["seal"]:
            load_filter(plan["seccomp"], plan["seal"])

    sys.path += plan["path"]
    sys.meta_path.insert(0, Packages(plan["sdk"]))
    sys.meta_path.append(Packages(plan["editable"]))  # last, so that a bot's own modules win
    vars(builtins).update(exit=sys.exit, quit=sys.exit)  # site, which is skipped, would add them
    if plan["script"] is not None:
        exec(plan["script"], {"__name__": "__main__", "seal": seal})
    else:
        gc.disable()  # imports leave next to no garbage; `serve` turns it on again
        from conquian.client import serve

        serve(plan["entry"], seal)


def main() -> None:
    plan = receive_plan()
    try:
        if plan["keeper"]:
            fork_below_keeper(plan["output"])
        confine(plan)
        hand_over(plan)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    if plan["command"]:
        run_command(plan)
    else:
        run_python(plan)


if __name__ == "__main__":
    main()
