"""A chosen back end, and how it turns a bot's snapshot into a confined process."""

import os
import re
import stat
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from conquian_arena.errors import ArenaError
from conquian_arena.hosting.sandbox import bubblewrap, landlock
from conquian_arena.hosting.sandbox.child import Child
from conquian_arena.hosting.sandbox.command import SYSTEM_PATH, Command, resolve
from conquian_arena.hosting.sandbox.exposure import BOOT, Exposure, keep_private, outermost
from conquian_arena.hosting.sandbox.filters import Filters
from conquian_arena.records.bots import Program

INSTALL_BUBBLEWRAP = "install bubblewrap (Debian and Ubuntu: sudo apt install bubblewrap)"
GO_WITHOUT = "if you trust every bot as you do your own code, pass --sandbox none"

_ENVIRONMENT = {
    "PATH": SYSTEM_PATH,
    "HOME": "/nonexistent",
    "LANG": "C.UTF-8",
    "TZ": "UTC0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    # Each malloc arena and pooled thread reserves address space, which is what the limit counts.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_TOP_PAD_": str(4 << 20),  # or each request's memory is handed back and faulted in anew
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    "GOMAXPROCS": "1",
    "GRPC_ENABLE_FORK_SUPPORT": "0",
    "GRPC_VERBOSITY": "ERROR",
    "OPENSSL_CONF": os.devnull,  # Node will not start if the system's file is unreadable
}

_OPEN_FILES = 256  # also bounds the kernel's memory in pipes and sockets
_OWN_THREADS = 256  # well above the referee's cap: this only stops a flood between two looks
_SHARED_THREADS = 4096


@dataclass(frozen=True)
class Sandbox:
    """A back end that passed its trial. It pickles, so that workers need no trial of their own."""

    name: str  # "bubblewrap", "landlock" or "none"
    exposure: Exposure = field(repr=False)
    filters: Filters = field(default=Filters(), repr=False)
    private: tuple[Path, ...] = ()
    bwrap: str = ""
    abi: int = 0  # Landlock's

    def admit(self, program: Program) -> None:
        """Raise ArenaError, with the ways forward, if `program` cannot be run and contained."""
        self._command(program)

    def launch(self, program: Program, folder: Path, socket: Path, memory: int) -> Child:
        """Start the bot in `folder`, to dial `socket`. ArenaError is never the bot's fault.

        Call it from a thread that outlives the bot: the parent-death signal follows the thread.
        """
        try:
            return self.start(program, folder, socket, memory)
        except OSError as error:
            raise ArenaError(
                f"The sandbox ({self.name}) could not start a bot: {error}. "
                "No bot is to blame. `conquian doctor` checks this machine."
            ) from error

    def start(
        self, program: Program, folder: Path, socket: Path, memory: int, script: str | None = None
    ) -> Child:
        """`launch`, raising OSError. A `script` runs in place of the SDK, with `seal` defined."""
        exposure, command = self.exposure, self._command(program)
        folder, socket = folder.resolve(), socket.absolute()
        readable = exposure.readable
        if command.readable:
            readable = outermost([*readable, *command.readable])
        environment = self._environment(socket) | command.environment
        plan = {
            "linux": sys.platform == "linux",
            "keeper": self.name == "bubblewrap",
            "ruleset": None,
            "limits": self._limits(memory),
            "seccomp": self.filters.seccomp,
            "filter": self.filters.first,
            "seal": self.filters.seal,
            "path": exposure.path,
            "sdk": exposure.sdk,
            "editable": exposure.editable,
            "entry": program.entry,
            "script": script,
            "command": command.argv,
            "environment": dict(environment),
        }
        argv = [exposure.interpreter, "-S", "-P", BOOT]
        with ExitStack() as stack:
            if self.name == "bubblewrap":
                exe = argv[0]
                if command.argv:
                    exe = os.path.join(bubblewrap.FOLDER, command.argv[0])
                    exe = os.path.realpath(exe) if os.path.isabs(command.argv[0]) else exe
                    # With /proc/self/exe taken, a relocatable Python needs telling where it is.
                    home = os.path.join(os.path.dirname(os.path.dirname(argv[0])), "lib")
                    environment["LD_LIBRARY_PATH"] = ":".join([*exposure.libraries, home])
                argv = bubblewrap.wrap(self.bwrap, readable, folder, socket, exe) + argv
            elif self.name == "landlock":
                plan["ruleset"] = stack.enter_context(
                    landlock.ruleset(self.abi, [*readable, str(folder)], command.listable, socket)
                )
            return Child(argv, folder, environment, plan)

    def _command(self, program: Program) -> Command:
        if not program.command:
            return Command()
        if self.name == "landlock" and self.abi < landlock.SOCKETS_ABI:
            raise ArenaError(
                "A bot that runs a command cannot be contained here: this kernel's Landlock (ABI "
                f"{self.abi}) would let it reach your other Unix sockets. Ways forward:\n"
                f"  - {INSTALL_BUBBLEWRAP} and pass --sandbox bubblewrap\n"
                f"  - use a kernel with Landlock ABI {landlock.SOCKETS_ABI} or later\n"
                "  - write the bot with the Python SDK\n"
                f"  - {GO_WITHOUT}"
            )
        command = resolve(program.command, self.exposure)
        keep_private(self.private, [*command.readable, *command.listable])
        return command

    def _environment(self, socket: Path) -> dict[str, str]:
        target = bubblewrap.SOCKET if self.name == "bubblewrap" else socket
        environment = {**_ENVIRONMENT, "CONQUIAN_ARENA": f"unix:{target}"}
        if self.exposure.libraries:
            environment["LD_LIBRARY_PATH"] = os.pathsep.join(self.exposure.libraries)
        return environment

    def _limits(self, memory: int) -> dict[str, int]:
        # A core limit of 1 byte also stops dumps piped to a crash reporter, which 0 does not.
        limits = {"RLIMIT_CORE": 1}
        if self.name != "none":
            limits |= {"RLIMIT_NOFILE": _OPEN_FILES, "RLIMIT_FSIZE": 0}
            limits["RLIMIT_NPROC"] = self._thread_limit()
        return limits | {"RLIMIT_AS": memory}

    def _thread_limit(self) -> int:
        """The kernel counts a user's threads together; since 5.14, for each user namespace."""
        release = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
        if self.bwrap and release >= (5, 14) and not os.stat(self.bwrap).st_mode & stat.S_ISUID:
            return _OWN_THREADS
        running = Path("/proc/loadavg").read_text().split()[3].partition("/")[2]
        return int(running) + _SHARED_THREADS
