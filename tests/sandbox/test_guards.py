"""Every guard under every back end, as root and as an ordinary user, against a run with none."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from conquian_arena.sandbox.checkup import GUARDS
from conquian_arena.sandbox.readable_paths import package_folders

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the back ends need Linux")

NOBODY = 65534

# ABI 0 is the kernel's own. The others are the first, and the first with truncation, with TCP,
# with scopes and with named sockets.
CONTAINED = [("bubblewrap", 0), *(("landlock", abi) for abi in (0, 1, 3, 4, 6, 9))]

# Prints, for each back end and ABI, the attempts of each kind of bot or why it made none.
EXAMINE = """
import functools, json, sys
from dataclasses import replace
from conquian_arena.errors import ArenaError
from conquian_arena.sandbox import choose, guards

choose = functools.cache(choose)

def examine(name, abi):
    try:
        sandbox = choose(name)
    except ArenaError as error:
        return {"skip": str(error)}
    if abi and abi > sandbox.abi:
        return {"kernel": sandbox.abi}
    sandbox = replace(sandbox, abi=abi) if abi else sandbox
    try:
        found = {"python": guards.try_guards(sandbox)}
        if name != "landlock" or sandbox.abi >= 9:
            found["command"] = guards.try_guards(sandbox, command=True)
    except OSError as error:
        return {"error": str(error)}
    return found

print(json.dumps({f"{name} {abi}": examine(name, abi) for name, abi in json.loads(sys.argv[1])}))
"""

FLOOD = """
import _thread, time
_thread.stack_size(1 << 16)
started = 0
try:
    while started < 400:
        _thread.start_new_thread(time.sleep, (5,))
        started += 1
except RuntimeError:
    pass
print(started)
"""


@pytest.fixture(scope="module")
def public_install():
    """A copy of the product that any user can read: the checkout and its Python may be root's."""
    with tempfile.TemporaryDirectory(prefix="conquian-test-", dir="/tmp") as name:
        root = Path(name)
        site, checkout = root / "site-packages", root / "checkout"
        for package, parent in (("conquian_arena", site), ("psutil", site), ("conquian", checkout)):
            # With its bytecode, which that user could not write and would compile at each start.
            shutil.copytree(package_folders(package)[0], parent / package)
        shutil.copy(find_spec("pyseccomp").origin, site)
        for path in (root, *root.rglob("*")):
            path.chmod(0o755)
        yield {"PATH": "/usr/local/bin:/usr/bin:/bin", "PYTHONPATH": f"{site}:{checkout}"}


@pytest.fixture(
    scope="module", params=["ordinary user"] if os.getuid() else ["root", "ordinary user"]
)
def run_as(request):
    """Runs Python code as that user, and returns the JSON that it prints."""
    python, options = sys.executable, {}
    if request.param != "root" and os.getuid() == 0:
        python = "/usr/bin/python3"
        recent = [python, "-S", "-c", "import tomllib"]
        if not os.path.exists(python) or subprocess.run(recent, capture_output=True).returncode:
            pytest.skip(f"{python} is not Python 3.11 or later")
        options = {"user": NOBODY, "group": NOBODY, "extra_groups": [], "cwd": "/"}
        options["env"] = request.getfixturevalue("public_install")

    def run(code, *arguments):
        argv = [python, "-c", code, *map(str, arguments)]
        done = subprocess.run(argv, capture_output=True, text=True, timeout=240, **options)
        assert done.returncode == 0, done.stderr
        found = json.loads(done.stdout)
        if "skip" in found:
            pytest.skip(found["skip"])
        return found

    return run


@pytest.fixture(scope="module")
def attempts_under(run_as):
    """Looks up the attempts under a back end and ABI. One process makes them all, to save time."""
    everything = run_as(EXAMINE, json.dumps([("none", 0), *CONTAINED]))

    def look_up(name, abi):
        found = everything[f"{name} {abi}"]
        if "skip" in found:
            pytest.skip(found["skip"])
        if "kernel" in found:  # unlike a missing program, CI cannot install this
            pytest.xfail(f"this kernel has Landlock ABI {found['kernel']}")
        assert "error" not in found, found["error"]
        return found

    return look_up


def ways(attempts, *, worked):
    return {
        (guard, way): error
        for guard, tried in attempts.items()
        for way, error in tried.items()
        if (error is None) == worked
    }


def test_every_act_succeeds_with_the_sandbox_off(attempts_under):
    found = attempts_under("none", 0)
    assert set(found) == {"python", "command"}
    for attempts in found.values():
        assert set(attempts) == {"play", *GUARDS}
        assert ways(attempts, worked=False) == {}


@pytest.mark.parametrize(("name", "abi"), CONTAINED)
def test_a_bot_can_play_and_do_nothing_else(attempts_under, name, abi):
    found = attempts_under(name, abi)
    assert "python" in found
    for attempts in found.values():
        assert set(attempts) == {"play", *GUARDS}
        assert set(ways(attempts, worked=True)) == {("play", way) for way in attempts["play"]}


@pytest.mark.parametrize("run_as", ["ordinary user"], indirect=True)
def test_bubblewrap_stops_a_flood_of_threads_by_itself(run_as):
    code = """
import json, sys, tempfile
from pathlib import Path
from conquian_arena.errors import ArenaError
from conquian_arena.sandbox import Address, choose
from conquian_arena.records.bots import Program

found = {}
with tempfile.TemporaryDirectory() as folder:
    for name in ("none", "bubblewrap"):
        try:
            sandbox = choose(name)
        except ArenaError as error:
            found["skip"] = str(error)
            break
        address = Address(f"unix:{folder}")
        child = sandbox.start(Program(""), Path(folder), address, 1 << 30, sys.argv[1])
        found[name] = int(open(child.output).readline())
        child.kill()
print(json.dumps(found))
"""
    found = run_as(code, FLOOD)
    assert found["none"] == 400
    assert 64 < found["bubblewrap"] < 256
