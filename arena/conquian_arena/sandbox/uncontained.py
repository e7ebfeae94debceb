"""The back end "none": a bot in a process of its own, with nothing to contain it.

It is the same code on Windows, macOS and Linux. The bot has the sandbox's environment, so it plays
the same games, and the referee still holds it to its clock and its memory.
"""

import marshal
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from conquian_arena.errors import Refusal
from conquian_arena.records.bots import Program
from conquian_arena.sandbox.base import GET_LINUX, Address, Child, Sandbox, go_without, packages_of
from conquian_arena.sandbox.readable_paths import BOOT

_INHERITED = ("PATH", "SYSTEMROOT")  # Windows finds its libraries by these
_WINDOWS_HOMES = ("USERPROFILE", "TEMP", "TMP")

# A paused bot cannot notice that its runner has died. This process does, when its stdin ends.
_JANITOR = """
import os, sys
os.read(0, 1)
try:
    os.kill(int(sys.argv[1]), 9)
finally:
    import shutil, time
    time.sleep(0.5)  # Windows deletes no file that a dying process still holds
    shutil.rmtree(sys.argv[2], ignore_errors=True)
"""


@dataclass(frozen=True)
class Uncontained(Sandbox):
    only: frozenset[Program] | None = None  # the snapshots that it may run; None is any
    rehearsal_log: str = ""  # a file in which a Python bot notes what a sandbox would refuse

    def admit(self, program: Program) -> None:
        if self.only is not None and not self.only.issuperset(program.snapshots):
            raise Refusal(
                "This system has no sandbox, and the bot is neither an example nor a file of your "
                f"own. Either {GET_LINUX}, or, {go_without()}."
            )
        super().admit(program)

    def start(
        self,
        program: Program,
        folder: Path,
        address: Address,
        memory: int,
        script: str | None = None,
    ) -> Child:
        command = self._command(program)
        with ExitStack() as undo:
            child = _UncontainedChild()
            undo.callback(child.kill)
            # It runs in a copy, since nothing would stop it from changing its snapshot.
            shutil.copytree(folder, child.folder, copy_function=shutil.copy)
            os.mkdir(child.home)
            environment = self._environment(command, address, child.home, memory)
            environment |= dict.fromkeys(_WINDOWS_HOMES, child.home)
            environment |= {name: os.environ[name] for name in _INHERITED if name in os.environ}
            if command.argv:
                child.run_command(command.argv, environment)
            else:
                plan = self._python_plan(program, packages_of(program, folder.resolve()), script)
                plan["rehearsal_log"] = self.rehearsal_log
                child.run_python(self.paths.interpreter, plan, environment)
                if hasattr(psutil, "RLIMIT_DATA"):  # elsewhere, only the referee's samples count
                    with suppress(psutil.Error):
                        psutil.Process(child.pid).rlimit(psutil.RLIMIT_DATA, (memory, memory))
            child.end_with_runner(self.paths.interpreter)
            undo.pop_all()
        return child


class _UncontainedChild(Child):
    def __init__(self) -> None:
        self._cleanup = ExitStack()
        temporary = TemporaryDirectory(prefix="conquian-", ignore_cleanup_errors=True)
        self._root = Path(self._cleanup.enter_context(temporary)).resolve()
        self.folder, self.home = str(self._root / "bot"), str(self._root / "scratch")

    def run_command(self, argv: Sequence[str], environment: Mapping[str, str]) -> None:
        # Windows would look for a relative path in our working folder, and not in the bot's.
        program = os.path.join(self.folder, argv[0])
        try:
            self._run([program, *argv[1:]], environment, subprocess.DEVNULL)
        except BlockingIOError:  # the machine is out of processes
            raise
        except OSError as error:
            raise Refusal(f"Cannot run {argv[0]}: {error.strerror}.") from None

    def run_python(self, python: str, plan: dict[str, Any], environment: Mapping[str, str]) -> None:
        self._run([python, "-S", "-P", BOOT, "uncontained"], environment, subprocess.PIPE)
        data = marshal.dumps(plan)
        self._send(len(data).to_bytes(4) + data)

    def end_with_runner(self, python: str) -> None:
        argv = [python, "-I", "-S", "-c", _JANITOR, str(self.pid), str(self._root)]
        janitor = _detached(argv, self._root.anchor, None, subprocess.PIPE, subprocess.DEVNULL)
        self._cleanup.enter_context(janitor)
        self._cleanup.callback(janitor.kill)

    def status(self) -> int | None:
        return self._process.poll()

    def pause(self) -> None:
        with suppress(psutil.Error):
            psutil.Process(self.pid).suspend()

    def resume(self) -> None:
        with suppress(psutil.Error):
            psutil.Process(self.pid).resume()

    def ask_for_stack(self) -> None:
        self._send(b"?")

    def kill(self) -> None:
        self._cleanup.close()

    def _run(self, argv: Sequence[str], environment: Mapping[str, str], stdin: int) -> None:
        self.output, sink = os.pipe()
        try:
            self._process = _detached(argv, self.folder, environment, stdin, sink)
        except OSError:
            os.close(self.output)
            raise
        finally:
            os.close(sink)
        self.pid = self._process.pid
        self._cleanup.enter_context(self._process)
        self._cleanup.callback(self._kill_family)

    def _send(self, data: bytes) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # it has died, and its output says why
            self._process.stdin.write(data)

    def _kill_family(self) -> None:
        if self.status() is None:
            with suppress(psutil.Error):
                for descendant in psutil.Process(self.pid).children(recursive=True):
                    with suppress(psutil.Error):
                        descendant.kill()
            self._process.kill()


def _detached(
    argv: Sequence[str], folder: str, environment: Mapping[str, str] | None, stdin: int, output: int
) -> subprocess.Popen[bytes]:
    """Start a process that has no terminal, and so gets no Ctrl-C that is meant for the runner."""
    return subprocess.Popen(
        argv,
        cwd=folder,
        env=environment,
        stdin=stdin,
        stdout=output,
        stderr=output,
        bufsize=0,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
