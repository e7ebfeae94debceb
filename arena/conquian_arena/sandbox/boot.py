"""The first code in a bot's process: it confines itself, tells the runner, and runs the bot.

It runs as a script, thousands of times a league, so it imports nothing of the arena and little
else. Its standard streams start as a socket to the runner (see child.py). The runner sends the
plan, a dict that says what to confine and what to run (see `Sandbox.start`). No code of the bot
runs before READY is sent, so anything printed before then is a failure of the sandbox.

With no sandbox, on any system, the plan comes through a pipe, and only `run_python` follows.
"""

import _signal  # type: ignore[import-not-found]  # `signal` is slow to import
import _thread
import ctypes
import faulthandler
import gc
import marshal
import os
import site
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

if sys.platform == "linux":
    import resource

    libc = ctypes.CDLL(None, use_errno=True)

READY = b"\0"
ENDED = b"\1"  # the init process sends this, and then the bot's exit status
OWN_PID = 0x7E57AB1E  # a placeholder in the compiled filters, which `load_filter` replaces
STACK = 8 << 20  # bytes, for each thread

PR_SET_PDEATHSIG, PR_SET_NO_NEW_PRIVS = 1, 38
CAPABILITY_VERSION_3 = 0x20080522
LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF = 445, 446
LANDLOCK_PATH_BENEATH, LANDLOCK_READ_FILE = 1, 4
SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC = 1, 1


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


def fork_from_init(output: int) -> None:
    """Fork, and return only in the child, which becomes the bot.

    The bot must not be init, the first process of a pid namespace, since init ignores its own
    abort(). The parent stays as init and reports the bot's exit status. It reaps the bot only
    when the runner closes the socket, so that the pid is not reused before then.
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


def restart_with_usual_stack() -> None:
    """The C library sizes every thread's stack by the limit that it found at the exec."""
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if soft != STACK:
        resource.setrlimit(resource.RLIMIT_STACK, (STACK, hard))
        os.execv(sys.orig_argv[0], sys.orig_argv)


def load_filter(seccomp: int, code: bytes) -> None:
    code = code.replace(OWN_PID.to_bytes(4, sys.byteorder), os.getpid().to_bytes(4, sys.byteorder))
    program = ctypes.byref(Filter(len(code) // 8, code))
    mode = SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC
    call("load a seccomp filter", "syscall", seccomp, *mode, program)


def allow_own_maps(ruleset: int) -> None:
    """scikit-learn fails unless it can read the list of its own process's mappings."""
    # It stays open, or the kernel could drop the file and make another that no rule covers.
    maps = os.open("/proc/self/maps", os.O_PATH)
    rule = bytes(ctypes.c_uint64(LANDLOCK_READ_FILE)) + bytes(ctypes.c_int32(maps))
    call("add a rule", "syscall", LANDLOCK_ADD_RULE, ruleset, LANDLOCK_PATH_BENEATH, rule, 0)


def confine(plan: "dict[str, Any]") -> None:
    call("give up new privileges", "prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    header, nothing = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    call("drop capabilities", "capset", header, nothing)
    if plan["ruleset"] is not None:
        if not plan["command"]:
            allow_own_maps(plan["ruleset"])
        call("enter Landlock", "syscall", LANDLOCK_RESTRICT_SELF, plan["ruleset"], 0)
        os.close(plan["ruleset"])
    call("set the parent-death signal", "prctl", PR_SET_PDEATHSIG, _signal.SIGKILL, 0, 0, 0)
    for name, values in plan["limits"].items():
        resource.setrlimit(getattr(resource, name), values)
    for code in (plan["filter"], *plan["exceptions"]):
        load_filter(plan["seccomp"], code)


def report_ready(plan: "dict[str, Any]") -> None:
    """Send READY, wait for the runner's READY, and give the bot its own standard streams."""
    # If the sandbox hides one of these by mistake, fail here, or the bot's import would be blamed.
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
    for ignored_by_python in (_signal.SIGPIPE, _signal.SIGXFSZ):
        _signal.signal(ignored_by_python, _signal.SIG_DFL)
    try:
        os.execve(plan["command"][0], plan["command"], plan["environment"])
    except OSError as error:
        print(f"Cannot run {plan['command'][0]}: {error.strerror}.", file=sys.stderr)
        sys.exit(127)


def use_packages(folder: str, place: int) -> None:
    """Put the bot's own packages at this place in the path: ahead of the organiser's."""
    if os.path.exists(os.path.join(folder, "typing_extensions.py")):
        sys.modules.pop("typing_extensions", None)  # gRPC has loaded ours, which may be older
    sys.path.insert(place, folder)
    site.addsitedir(folder)


def run_python(plan: "dict[str, Any]", before_the_bot: "Callable[[], None]") -> None:
    def seal() -> None:
        before_the_bot()
        if plan["packages"]:  # only now, since they are no more trusted than the bot
            use_packages(plan["packages"], standard)

    # Python starts without `site`, which would look for packages where a bot may not read.
    standard = len(sys.path)
    for folder in plan["path"]:
        site.addsitedir(folder)
    # A .pth file may name a checkout, of which a bot sees only what `Packages` finds.
    installed = tuple(folder + os.sep for folder in plan["path"])
    sys.path[standard:] = [p for p in sys.path[standard:] if (p + os.sep).startswith(installed)]
    site.setquit()
    site.setcopyright()
    site.sethelper()
    sys.meta_path.insert(0, Packages(plan["sdk"]))
    sys.meta_path.append(Packages(plan["editable"]))  # last, so that a bot's own modules win
    if plan["script"] is not None:
        exec(plan["script"], {"__name__": "__main__", "seal": seal})
    else:
        gc.disable()  # imports make almost no garbage; `serve` turns it on again
        from conquian._runtime.client import serve

        serve(plan["entry"], seal, plan["class"], plan["parameters"])


def run_contained() -> None:
    restart_with_usual_stack()
    plan = receive_plan()
    try:
        if plan["has_init"]:
            fork_from_init(plan["output"])
        confine(plan)
        report_ready(plan)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    if plan["command"]:
        run_command(plan)
    else:
        faulthandler.register(_signal.SIGUSR1)
        run_python(plan, lambda: load_filter(plan["seccomp"], plan["seal"]))


def run_uncontained() -> None:
    plan, runner = receive_plan(), os.dup(0)
    with open(os.devnull) as empty:
        os.dup2(empty.fileno(), 0)

    def print_stack_when_asked() -> None:
        if os.read(runner, 1):
            faulthandler.dump_traceback(2)

    def rehearse() -> None:
        if plan["rehearsal_log"]:
            from conquian._runtime.rehearsal import note_refusals

            note_refusals(plan["rehearsal_log"], plan["sdk"].values())

    _thread.start_new_thread(print_stack_when_asked, ())
    run_python(plan, rehearse)


if __name__ == "__main__":
    if sys.argv[1:] == ["uncontained"]:
        run_uncontained()
    else:
        run_contained()
