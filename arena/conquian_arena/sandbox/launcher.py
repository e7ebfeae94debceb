"""A chosen back end, and how it turns a bot's snapshot into a confined process."""

import os
import re
import stat
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from conquian_arena.errors import MachineFault, Refusal, argument
from conquian_arena.installing import platform
from conquian_arena.records.bots import Program
from conquian_arena.sandbox import bubblewrap, landlock
from conquian_arena.sandbox.child import Child
from conquian_arena.sandbox.command import SYSTEM_PATH, Command, resolve
from conquian_arena.sandbox.filters import Filters
from conquian_arena.sandbox.limits import OWN_THREADS, resource_limits
from conquian_arena.sandbox.readable_paths import BOOT, ReadablePaths, check_private, outermost
from conquian_arena.sandbox.scratch import HostScratch, MountedScratch

INSTALL_BUBBLEWRAP = "install bubblewrap (Debian and Ubuntu: sudo apt install bubblewrap)"

_ENVIRONMENT = {
    "PATH": SYSTEM_PATH,
    "USER": "bot",  # torch names its cache by the user, and /etc/passwd is hidden
    "LANG": "C.UTF-8",
    "TZ": "UTC0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    # Each malloc arena and pooled thread takes memory, and threads buy no extra time.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_TOP_PAD_": str(4 << 20),  # or malloc returns memory to the kernel after each request
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # or scikit-learn's `n_jobs` would try to start processes
    "GOMAXPROCS": "1",
    "GRPC_ENABLE_FORK_SUPPORT": "0",
    "GRPC_VERBOSITY": "ERROR",
    "OPENSSL_CONF": os.devnull,  # Node will not start if the system's file is unreadable
}

_SHARED_THREADS = 4096


@dataclass(frozen=True)
class Sandbox:
    """A back end that passed its trial. It pickles, so that workers need no trial of their own."""

    name: str  # "bubblewrap", "landlock" or "none"
    paths: ReadablePaths = field(repr=False)
    filters: Filters = field(default=Filters(), repr=False)
    private: tuple[Path, ...] = ()
    bwrap: str = ""
    abi: int = 0  # Landlock's
    sized: bool = False  # whether bwrap can cap the scratch folder's bytes

    def admit(self, program: Program) -> None:
        """Raise Refusal, with the ways forward, if `program` cannot be run and contained."""
        self._command(program)
        if program.packages and program.packages.platform != platform():
            raise Refusal(
                f"Its packages were installed for {program.packages.platform}, and this is "
                f"{platform()}. Use that Python, or submit the bot again."
            )

    def as_seen(self, folder: Path) -> str:
        """The path at which a bot that is launched in `folder` sees it."""
        return bubblewrap.FOLDER if self.name == "bubblewrap" else str(folder.resolve())

    def launch(self, program: Program, folder: Path, socket: Path, memory: int) -> Child:
        """Start the bot in `folder`, to connect to `socket`. Raises MachineFault.

        Call it from a thread that outlives the bot: the parent-death signal is sent when the
        calling thread ends.
        """
        try:
            return self.start(program, folder, socket, memory)
        except OSError as error:
            raise MachineFault(
                f"The sandbox ({self.name}) could not start a bot: {error}. "
                "No bot is to blame. `conquian doctor` checks this machine."
            ) from error

    def start(
        self, program: Program, folder: Path, socket: Path, memory: int, script: str | None = None
    ) -> Child:
        """As `launch`, but it raises OSError.

        A `script` runs in place of the SDK's client. It can call `seal()` to load the second
        seccomp filter.
        """
        paths, command = self.paths, self._command(program)
        folder, socket = folder.resolve(), socket.absolute()
        readable = paths.readable
        if command.readable:
            readable = outermost([*readable, *command.readable])
        packages = str(folder.with_name(program.packages.digest)) if program.packages else ""
        threads = None if self.name == "none" else self._thread_limit()
        plan = {
            "linux": sys.platform == "linux",
            "has_init": self.name == "bubblewrap",
            "ruleset": None,
            "limits": resource_limits(memory, threads, command=bool(command.argv)),
            "seccomp": self.filters.seccomp,
            "filter": self.filters.first,
            "exceptions": self._exceptions(),
            "seal": self.filters.seal,
            "path": paths.site_packages,
            "sdk": paths.sdk,
            "editable": paths.editable,
            "entry": program.entry,
            "class": program.bot_class,
            "parameters": program.parameters_json,
            "packages": bubblewrap.PACKAGES if packages and self.name == "bubblewrap" else packages,
            "script": script,
            "command": command.argv,
        }
        argv = [paths.interpreter, "-S", "-P", BOOT]
        with ExitStack() as stack, ExitStack() as undo:
            scratch = MountedScratch() if self.name == "bubblewrap" else HostScratch()
            undo.callback(scratch.remove)
            environment = self._environment(socket, scratch.path) | command.environment
            if command.argv:
                environment["JAVA_TOOL_OPTIONS"] = _java_options(memory, scratch.path)
            plan["environment"] = dict(environment)
            if self.name == "bubblewrap":
                exe = argv[0]
                if command.argv:
                    exe = os.path.join(bubblewrap.FOLDER, command.argv[0])
                    exe = os.path.realpath(exe) if os.path.isabs(command.argv[0]) else exe
                    # /proc/self/exe names the command, so a relocatable Python cannot use it to
                    # find its libraries.
                    home = os.path.join(os.path.dirname(os.path.dirname(argv[0])), "lib")
                    environment["LD_LIBRARY_PATH"] = ":".join([*paths.libraries, home])
                mounts = {bubblewrap.FOLDER: str(folder), bubblewrap.PACKAGES: packages}
                wrapper = bubblewrap.wrap(
                    self.bwrap, readable, mounts, socket, exe, sized=self.sized
                )
                argv = wrapper + argv
            elif self.name == "landlock":
                readable = (*readable, *filter(None, [str(folder), packages]))
                plan["ruleset"] = stack.enter_context(
                    landlock.ruleset(self.abi, readable, command.listable, socket, scratch.path)
                )
            child = Child(argv, folder, environment, plan, scratch)
            undo.pop_all()
            return child

    def _command(self, program: Program) -> Command:
        if not program.command:
            return Command()
        if self.name == "landlock" and self.abi < landlock.SOCKETS_ABI:
            raise Refusal(
                "A bot that runs a command cannot be contained here: this kernel's Landlock (ABI "
                f"{self.abi}) would let it reach your other Unix sockets. Ways forward:\n"
                f"  - {INSTALL_BUBBLEWRAP} and pass {argument('sandbox', 'bubblewrap')}\n"
                f"  - use a kernel with Landlock ABI {landlock.SOCKETS_ABI} or later\n"
                "  - write the bot with the Python SDK\n"
                f"  - {go_without()}"
            )
        command = resolve(program.command, self.paths)
        check_private(self.private, [*command.readable, *command.listable])
        return command

    def _environment(self, socket: Path, scratch: str) -> dict[str, str]:
        target = bubblewrap.SOCKET if self.name == "bubblewrap" else socket
        environment = {**_ENVIRONMENT, "CONQUIAN_ARENA": f"unix:{target}"}
        environment |= {"HOME": scratch, "TMPDIR": scratch}
        if self.paths.libraries:
            environment["LD_LIBRARY_PATH"] = os.pathsep.join(self.paths.libraries)
        return environment

    def _exceptions(self) -> list[bytes]:
        codes = [self.filters.exceptions]
        if self.name == "landlock":
            codes.append(self.filters.landlock)
            if self.abi < landlock.TRUNCATE_ABI:
                codes.append(self.filters.old_landlock)
        return codes

    def _thread_limit(self) -> int:
        """The kernel counts a user's threads together; since 5.14, for each user namespace."""
        release = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
        if self.bwrap and release >= (5, 14) and not os.stat(self.bwrap).st_mode & stat.S_ISUID:
            return OWN_THREADS
        running = Path("/proc/loadavg").read_text().split()[3].partition("/")[2]
        return int(running) + _SHARED_THREADS


def _java_options(memory: int, scratch: str) -> str:
    """The JVM sizes its heap by the machine's memory, and ignores HOME and TMPDIR."""
    return (
        f"-XX:MaxRAM={memory} -XX:MaxRAMPercentage=60 -XX:ActiveProcessorCount=1 -XX:-UsePerfData "
        f'-Djava.io.tmpdir="{scratch}" -Duser.home="{scratch}"'
    )


def go_without() -> str:
    """The last way forward, where no sandbox works."""
    return f"if you trust every bot as you do your own code, pass {argument('sandbox', 'none')}"
