"""Picks a back end by starting a process in it, since only a trial shows what a system allows."""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from conquian_arena.errors import ArenaError, UsageError, argument
from conquian_arena.records.bots import Program
from conquian_arena.sandbox import bubblewrap, bytecode
from conquian_arena.sandbox.base import GET_LINUX, INSTALL_BUBBLEWRAP, Address, Sandbox, go_without
from conquian_arena.sandbox.readable_paths import ReadablePaths, check_private, find_readable_paths

BACK_ENDS = ("bubblewrap", "landlock")  # in order of preference
_TRIAL_MEMORY = 64 << 20

REMEDIES = {
    "bubblewrap": f"{INSTALL_BUBBLEWRAP}, and let it create user namespaces, which default "
    "Docker and Ubuntu 24.04's AppArmor forbid",
    "landlock": "for Landlock, use Linux 5.13 or later with landlock among its security modules "
    "(the lsm= boot option)",
}


def system_has_sandbox() -> bool:
    """False on Windows and macOS. On Linux, a back end may still fail its trial."""
    return sys.platform == "linux"


def choose(requested: str, *, private: Sequence[Path] = ()) -> Sandbox:
    """The back end called `requested`, or for "auto" the best that works, which is never "none".

    `private` names folders that bots must not read.
    """
    if requested not in ("auto", "none", *BACK_ENDS):
        raise UsageError(
            f"There is no sandbox called {requested!r}. Choose auto, bubblewrap, landlock or none."
        )
    if requested == "none":
        return uncontained()
    if not system_has_sandbox():
        raise _no_sandbox("  The sandbox needs Linux.\n", [GET_LINUX])
    paths = find_readable_paths()
    bytecode.warm()
    check_private(private, paths.readable)
    reasons = {}
    for name in BACK_ENDS if requested == "auto" else (requested,):
        try:
            if name == "landlock":  # its scratch folders lie there
                check_private([Path(tempfile.gettempdir())], paths.readable)
            return tested_back_end(name, paths, private)
        except OSError as error:
            reasons[name] = error
    ways = [REMEDIES[name] for name in reasons]
    if requested != "auto":
        ways.append(f"pass {argument('sandbox', 'auto')}, to try the other back end too")
    raise _no_sandbox("".join(f"  {name}: {why}\n" for name, why in reasons.items()), ways)


def uncontained(only: frozenset[Program] | None = None) -> Sandbox:
    """The back end "none". It admits any bot, or `only` those made of these snapshots."""
    from conquian_arena.sandbox.uncontained import Uncontained  # psutil is slow to import

    bytecode.warm()
    return Uncontained("none", find_readable_paths(), only)


def _no_sandbox(reasons: str, ways: Sequence[str]) -> ArenaError:
    return ArenaError(
        f"Bots cannot be contained on this machine, so none was started.\n{reasons}Ways forward:"
        + "".join(f"\n  - {way}" for way in (*ways, go_without()))
    )


def tested_back_end(name: str, paths: ReadablePaths, private: Sequence[Path] = ()) -> Sandbox:
    """The back end `name`, after confining a trial process in it. OSError if that fails."""
    # These import only on Linux.
    from conquian_arena.sandbox import landlock
    from conquian_arena.sandbox.filters import compile_filters
    from conquian_arena.sandbox.launcher import Contained

    bwrap = bubblewrap.locate() if name == "bubblewrap" else ""
    abi = landlock.version() if name == "landlock" else 0
    hidden = tuple(folder.resolve() for folder in private)
    sized = bool(bwrap) and bubblewrap.can_size(bwrap)
    sandbox = Contained(name, paths, compile_filters(), hidden, bwrap, abi, sized)
    with tempfile.TemporaryDirectory(prefix="conquian-") as folder:
        socket = Path(folder, "socket")
        socket.touch()  # nothing connects to it
        script = "seal(); print('sealed')"
        child = sandbox.start(
            Program(""), Path(folder), Address(f"unix:{socket}"), _TRIAL_MEMORY, script
        )
        try:
            with os.fdopen(child.output, errors="replace") as output:
                printed = output.read().strip()
        finally:
            child.kill()
    if not printed.endswith("sealed"):
        raise OSError(
            printed.rpartition("\n")[2] or f"its trial ended with status {child.status()}"
        )
    return sandbox
