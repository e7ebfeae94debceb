"""What every back end does, and what a bot's process is given under all of them."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from conquian_arena.errors import MachineFault, Refusal, argument
from conquian_arena.installing import platform
from conquian_arena.records.bots import Program
from conquian_arena.sandbox.command import SYSTEM_PATH, Command, resolve
from conquian_arena.sandbox.readable_paths import ReadablePaths
from conquian_arena.sandbox.scratch import Scratch

GET_LINUX = "use Linux (WSL 2 on Windows, or a virtual machine on macOS)"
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


class Address(NamedTuple):
    """Where a bot finds its referee."""

    target: str  # for gRPC
    key: str = ""  # what it must show, if other programs can reach the target too

    def variables(self) -> dict[str, str]:
        variables = {"CONQUIAN_ARENA": self.target}
        if self.key:
            variables["CONQUIAN_KEY"] = self.key
        return variables


class Child(ABC):
    """A bot's process. `kill` must always be called."""

    pid: int  # the bot's own, as the machine numbers it
    output: int  # the pipe with its stdout and stderr; the caller drains and closes it
    folder: str  # its files, as it sees them
    home: str  # its scratch folder, as it sees it
    scratch: Scratch | None = None  # measures that folder, in a sandbox

    @abstractmethod
    def status(self) -> int | None:
        """None while the bot lives; then its exit code, or minus the signal that ended it."""

    @abstractmethod
    def pause(self) -> None: ...

    @abstractmethod
    def resume(self) -> None: ...

    @abstractmethod
    def ask_for_stack(self) -> None:
        """Have a running Python bot print where each of its threads is."""

    @abstractmethod
    def kill(self) -> None:
        """End the bot, even a paused one, and wait until nothing of it is left."""


@dataclass(frozen=True)
class Sandbox(ABC):
    """A back end that works here. It pickles, so that workers need no trial of their own."""

    name: str  # "bubblewrap", "landlock" or "none"
    paths: ReadablePaths = field(repr=False)

    def admit(self, program: Program) -> None:
        """Raise Refusal, with the ways forward, if this back end cannot run `program`."""
        self._command(program)
        if program.packages and program.packages.platform != platform():
            raise Refusal(
                f"Its packages were installed for {program.packages.platform}, and this is "
                f"{platform()}. Use that Python, or submit the bot again."
            )

    def launch(self, program: Program, folder: Path, address: Address, memory: int) -> Child:
        """Start the bot in `folder`, to connect to `address`.

        Raises Refusal or MachineFault. Call it from a thread that outlives the bot: the
        parent-death signal is sent when the calling thread ends.
        """
        try:
            return self.start(program, folder, address, memory)
        except OSError as error:
            raise MachineFault(
                f"The sandbox ({self.name}) could not start a bot: {error}. "
                "No bot is to blame. `conquian doctor` checks this machine."
            ) from error

    @abstractmethod
    def start(
        self,
        program: Program,
        folder: Path,
        address: Address,
        memory: int,
        script: str | None = None,
    ) -> Child:
        """As `launch`, but it raises OSError for the machine's faults.

        A `script` runs in place of the SDK's client. It can call `seal()` to load the second
        seccomp filter.
        """

    def _command(self, program: Program) -> Command:
        return resolve(program.command, self.paths) if program.command else Command()

    def _python_plan(self, program: Program, packages: str, script: str | None) -> dict[str, Any]:
        """What boot.py needs in order to run a Python bot, whose own `packages` lie there."""
        return {
            "path": self.paths.site_packages,
            "sdk": self.paths.sdk,
            "editable": self.paths.editable,
            "entry": program.entry,
            "class": program.bot_class,
            "parameters": program.parameters_json,
            "packages": packages,
            "script": script,
        }

    def _environment(
        self, command: Command, address: Address, home: str, memory: int
    ) -> dict[str, str]:
        environment = {**_ENVIRONMENT, **address.variables(), "HOME": home, "TMPDIR": home}
        if self.paths.libraries:
            environment["LD_LIBRARY_PATH"] = os.pathsep.join(self.paths.libraries)
        if command.argv:
            environment["JAVA_TOOL_OPTIONS"] = _java_options(memory, home)
        return environment | command.environment


def packages_of(program: Program, folder: Path) -> str:
    """Where the packages of the bot in `folder` lie, or "" if it has none of its own."""
    return str(folder.with_name(program.packages.digest)) if program.packages else ""


def _java_options(memory: int, scratch: str) -> str:
    """The JVM sizes its heap by the machine's memory, and ignores HOME and TMPDIR."""
    return (
        f"-XX:MaxRAM={memory} -XX:MaxRAMPercentage=60 -XX:ActiveProcessorCount=1 -XX:-UsePerfData "
        f'-Djava.io.tmpdir="{scratch}" -Duser.home="{scratch}"'
    )


def go_without() -> str:
    """The last way forward, where no sandbox works."""
    return f"if you trust every bot as you do your own code, pass {argument('sandbox', 'none')}"
