"""Linux's back ends, and how they turn a bot's snapshot into a confined process."""

import os
import re
import stat
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from conquian_arena.errors import Refusal, argument, for_page
from conquian_arena.records.bots import Program
from conquian_arena.sandbox import bubblewrap, landlock
from conquian_arena.sandbox.base import (
    INSTALL_BUBBLEWRAP,
    Address,
    Sandbox,
    go_without,
    packages_of,
)
from conquian_arena.sandbox.child import ContainedChild
from conquian_arena.sandbox.command import Command
from conquian_arena.sandbox.filters import Filters
from conquian_arena.sandbox.limits import OWN_THREADS, resource_limits
from conquian_arena.sandbox.readable_paths import BOOT, check_private, outermost
from conquian_arena.sandbox.scratch import HostScratch, MountedScratch

_SHARED_THREADS = 4096


@dataclass(frozen=True)
class Contained(Sandbox):
    """bubblewrap or Landlock."""

    filters: Filters = field(repr=False)
    private: tuple[Path, ...] = ()
    bwrap: str = ""
    abi: int = 0  # Landlock's
    sized: bool = False  # whether bwrap can cap the scratch folder's bytes

    def start(
        self,
        program: Program,
        folder: Path,
        address: Address,
        memory: int,
        script: str | None = None,
    ) -> ContainedChild:
        paths, command = self.paths, self._command(program)
        folder, socket = folder.resolve(), Path(address.target.removeprefix("unix:"))
        readable = paths.readable
        if command.readable:
            readable = outermost([*readable, *command.readable])
        packages = packages_of(program, folder)
        seen_folder, seen_packages = str(folder), packages
        if self.name == "bubblewrap":
            seen_folder, seen_packages = bubblewrap.FOLDER, packages and bubblewrap.PACKAGES
            address = address._replace(target=f"unix:{bubblewrap.SOCKET}")
        plan = self._python_plan(program, seen_packages, script) | {
            "folder": seen_folder,
            "has_init": self.name == "bubblewrap",
            "ruleset": None,
            "limits": resource_limits(memory, self._thread_limit(), command=bool(command.argv)),
            "seccomp": self.filters.seccomp,
            "filter": self.filters.first,
            "exceptions": self._exceptions(),
            "seal": self.filters.seal,
            "command": command.argv,
        }
        argv = [paths.interpreter, "-S", "-P", BOOT]
        with ExitStack() as stack, ExitStack() as undo:
            scratch = MountedScratch() if self.name == "bubblewrap" else HostScratch()
            undo.callback(scratch.remove)
            environment = self._environment(command, address, scratch.path, memory)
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
            else:
                readable = (*readable, *filter(None, [str(folder), packages]))
                plan["ruleset"] = stack.enter_context(
                    landlock.ruleset(self.abi, readable, command.listable, socket, scratch.path)
                )
            child = ContainedChild(argv, folder, environment, plan, scratch)
            undo.pop_all()
            return child

    def _command(self, program: Program) -> Command:
        if program.command and self.name == "landlock" and self.abi < landlock.SOCKETS_ABI:
            advice = for_page(
                "Write it with the Python SDK, or ask your organiser to install bubblewrap.",
                otherwise=f"This kernel's Landlock (ABI {self.abi}) would let it reach your other "
                "Unix sockets. Ways forward:\n"
                f"  - {INSTALL_BUBBLEWRAP} and pass {argument('sandbox', 'bubblewrap')}\n"
                f"  - use a kernel with Landlock ABI {landlock.SOCKETS_ABI} or later\n"
                "  - write the bot with the Python SDK\n"
                f"  - {go_without()}",
            )
            raise Refusal(f"A bot that runs a command cannot be contained here. {advice}")
        command = super()._command(program)
        check_private(self.private, [*command.readable, *command.listable])
        return command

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
