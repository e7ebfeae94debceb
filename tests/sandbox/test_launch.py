"""Starting and ending a bot's process, and what it finds around it."""

import json
import os
import pickle
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path

import grpc
import psutil
import pytest

from conquian_arena.errors import ArenaError, Refusal
from conquian_arena.records.bots import Limits, Program
from conquian_arena.sandbox import Address, choose
from conquian_arena.sandbox.usage import Meter

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the back ends need Linux")

contained = pytest.mark.parametrize("name", ["bubblewrap", "landlock"])
everywhere = pytest.mark.parametrize("name", ["bubblewrap", "landlock", "none"])


@cache
def back_end(name):
    try:
        return pickle.loads(pickle.dumps(choose(name)))  # as a worker gets it
    except ArenaError as error:
        pytest.skip(str(error))


class MockBot:
    def __init__(self, root):
        self.folder, self.socket, self.children = root / "bot", root / "socket", []
        self.address = Address(f"unix:{self.socket}")
        self.folder.mkdir()
        self.socket.touch()

    def start(self, sandbox, script=None, command=()):
        program = Program("", command=command)
        if command and sandbox.name == "landlock" and sandbox.abi < 9:
            with pytest.raises(Refusal, match="cannot be contained here"):
                sandbox.start(program, self.folder, self.address, Limits().memory, script)
            pytest.xfail(f"Landlock ABI {sandbox.abi} cannot contain a command, which was refused")
        child = sandbox.start(program, self.folder, self.address, Limits().memory, script)
        self.children.append(child)
        return child

    def run(self, sandbox, script=None, command=()):
        """The status and output of a process left to end by itself."""
        child = self.start(sandbox, script, command)
        with open(child.output, closefd=False) as output:
            text = output.read()
        until(lambda: child.status() is not None)
        return child.status(), text

    def listen(self):
        self.socket.unlink()
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(str(self.socket))
        listener.listen()
        listener.settimeout(60)
        return listener


@pytest.fixture
def mock():
    with tempfile.TemporaryDirectory() as root:  # tmp_path is too long for a socket
        mock = MockBot(Path(root))
        yield mock
        for child in mock.children:
            child.kill()
            os.close(child.output)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@everywhere
def test_a_bot_starts_clean(mock, name, monkeypatch):
    monkeypatch.setenv("TEACHERS_TOKEN", "mock")
    (mock.folder / "json.py").write_text("raise SystemExit('a file of the bot was imported')")
    script = """
import sys
loaded = list(sys.modules)
import fcntl, json, os, resource
def is_open(fd):
    try:
        fcntl.fcntl(fd, fcntl.F_GETFD)
    except OSError:
        return False
    return fd < 3 or not os.path.samestat(os.fstat(fd), os.stat("/proc/self/maps"))
print(json.dumps({
    "environment": dict(os.environ), "stdin": sys.stdin.read(), "loaded": loaded,
    "files": list(filter(is_open, range(256))), "hash": sys.flags.hash_randomization,
    "here": os.listdir("."), "core": resource.getrlimit(resource.RLIMIT_CORE)[1],
}))
print("♥", file=sys.stderr)
exit(3)
"""
    status, text = mock.run(back_end(name), script)
    report, heart = text.splitlines()
    seen = json.loads(report)
    assert (status, heart) == (3, "♥")
    assert "TEACHERS_TOKEN" not in seen["environment"]
    assert seen["environment"]["CONQUIAN_ARENA"].startswith("unix:/")
    assert (seen["stdin"], seen["hash"]) == ("", 0)
    assert seen["here"] == ["json.py"]
    if name != "none":
        assert (seen["files"], seen["core"] <= 1) == ([0, 1, 2], True)
    assert not {"pyseccomp", "conquian_arena", "typing"} & set(seen["loaded"])


@everywhere
@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("os._exit(139)", 139),
        ("os.abort()", -signal.SIGABRT),
        ("ctypes.string_at(0)", -signal.SIGSEGV),
        ("os.kill(os.getpid(), 9)", -signal.SIGKILL),
    ],
)
def test_status_tells_exits_from_signals(mock, name, ending, status):
    assert mock.run(back_end(name), f"import ctypes, os; seal(); {ending}")[0] == status
    mock.children[0].kill()
    assert mock.children[0].status() == status


@everywhere
def test_the_pid_is_the_bots_own_and_kill_leaves_nothing(mock, name):
    sandbox = back_end(name)
    script = "import time\nwhile time.process_time() < 0.05: pass\nprint()\ntime.sleep(60)"
    child = mock.start(sandbox, script)
    os.read(child.output, 1)
    assert time.clock_gettime(~child.pid << 3 | 2) >= 0.05
    bot = psutil.Process(child.pid)
    ancestors = bot.parents()
    family = [bot, *ancestors[: ancestors.index(psutil.Process())]]
    assert os.getsid(child.pid) != os.getsid(0)
    os.kill(child.pid, signal.SIGSTOP)
    until(lambda: bot.status() == psutil.STATUS_STOPPED)
    assert child.status() is None
    child.kill()
    child.kill()
    assert child.status() == -signal.SIGKILL
    assert [process for process in family if process.is_running()] == []
    assert os.read(child.output, 1) == b""


@contained
def test_a_bot_holds_no_capability(mock, name):
    for command in ((), ("sleep", "60")):
        child = mock.start(back_end(name), "import time; time.sleep(60)", command)
        if command:
            until(lambda child=child: psutil.Process(child.pid).name() == "sleep")
        status = Path(f"/proc/{child.pid}/status").read_text()
        assert f"CapPrm:\t{0:016}" in status
        assert "NoNewPrivs:\t1" in status


@contained
def test_packages_and_grpc_work_after_the_seal(mock, name):
    mock.socket.unlink()
    echo = {"Echo": grpc.unary_unary_rpc_method_handler(lambda request, _: request)}
    with ThreadPoolExecutor(1) as pool:
        server = grpc.server(pool, [grpc.method_handlers_generic_handler("Mock", echo)])
        server.add_insecure_port(f"unix:{mock.socket}")
        server.start()
        script = """
import grpc, os
echo = grpc.insecure_channel(os.environ["CONQUIAN_ARENA"]).unary_unary("/Mock/Echo")
echo(b"hello")
seal()
import asyncio, conquian, conquian_bots, google.protobuf, numpy
asyncio.run(asyncio.sleep(0))
print(echo(b"sealed").decode(), numpy.ones((3, 3)).dot(numpy.ones(3)).sum())
os._exit(0)
"""
        try:
            assert mock.run(back_end(name), script) == (0, "sealed 9.0\n")
        finally:
            server.stop(0).wait()


@everywhere
def test_the_checkout_and_the_working_folder_stay_hidden(mock, name, tmp_path, monkeypatch):
    site, checkout = tmp_path / "site-packages", tmp_path / "checkout"
    (checkout / "card_tools").mkdir(parents=True)
    (checkout / "card_tools/__init__.py").write_text("NAME = 'editable'")
    (checkout / "secret").write_text("mock")
    site.mkdir()
    (site / "tools.pth").write_text(f"{checkout}\n")
    back_end(name)
    monkeypatch.setattr(sys, "path", ["", *sys.path, str(site), str(checkout)])
    monkeypatch.chdir(checkout)
    script = f"import card_tools; print(card_tools.NAME); print(open('{checkout}/secret').read())"
    status, text = mock.run(choose(name), script)
    assert text.startswith("editable\n")
    assert (status, "mock" in text.split()) == ((0, True) if name == "none" else (1, False))


@contained
def test_the_sdk_is_loaded_from_cached_bytecode(mock, name):
    script = """
import sys
sys.addaudithook(lambda event, arguments: event == "compile" and print(arguments[1]))
import conquian
"""
    status, compiled = mock.run(choose(back_end(name).name), script)
    assert (status, [line for line in compiled.split() if line.endswith(".py")]) == (0, [])


@contained
def test_the_connection_outlasts_its_socket_file(mock, name):
    script = """
import os, socket
line = socket.socket(socket.AF_UNIX)
line.connect(os.environ["CONQUIAN_ARENA"].removeprefix("unix:"))
line.sendall(line.recv(1))
"""
    with mock.listen() as listener:
        mock.start(back_end(name), script)
        with listener.accept()[0] as line:
            mock.socket.unlink()
            line.sendall(b"?")
            assert line.recv(1) == b"?"


@contained
def test_node_reaches_the_referee_within_the_default_memory(mock, name):
    if not shutil.which("node"):
        pytest.skip("Node is not installed")
    (mock.folder / "bot.js").write_text("""
const line = require("net").connect(process.env.CONQUIAN_ARENA.slice("unix:".length));
require("http2");
require("fs").promises.readFile("bot.js").then(() => line.end("hello", () => process.exit()));
""")
    with mock.listen() as listener:
        assert mock.run(back_end(name), command=("node", "bot.js")) == (0, "")
        with listener.accept()[0] as line:
            assert line.recv(5) == b"hello"


@contained
def test_a_runtime_in_the_home_folder_shows_only_itself(mock, name, tmp_path, monkeypatch):
    prefix = tmp_path / ".nvm/v20"
    for folder in ("bin", "lib"):
        (prefix / folder).mkdir(parents=True)
    shutil.copy(shutil.which("cat"), prefix / "bin/cat")
    (prefix / "lib/module").write_text("library\n")
    (tmp_path / "diary").write_text("dear diary\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{prefix}/bin:{os.environ['PATH']}")
    command = ("cat", f"{prefix}/lib/module", f"{tmp_path}/diary")
    assert mock.run(back_end("none"), command=command) == (0, "library\ndear diary\n")
    status, text = mock.run(back_end(name), command=command)
    assert (status, text.startswith("library\n"), "dear" in text) == (1, True, False)


@everywhere
def test_a_command_may_be_a_file_of_the_bot(mock, name):
    (mock.folder / "run").write_text("#!/bin/sh\nexec echo ran\n")
    (mock.folder / "run").chmod(0o755)
    assert mock.run(back_end(name), command=("./run",)) == (0, "ran\n")
    try:
        missing = mock.run(back_end(name), command=("./lost",))[1].strip()
    except Refusal as refusal:
        missing = str(refusal)
    assert missing == "Cannot run ./lost: No such file or directory."


@contained
@pytest.mark.parametrize("tied", [True, False])
def test_exec_from_a_thread_does_not_outlive_the_runner(mock, name, tied):
    """Such an exec clears the parent-death signal, so without the kill pipe the bot survives."""
    sandbox = back_end(name)
    mock.run(sandbox, command=("true",))  # ends the test where commands are refused
    (mock.folder / "bot.py").write_text("""
import _thread, os, socket, sys, time
if len(sys.argv) == 1:
    _thread.start_new_thread(os.execv, (sys.executable, [sys.executable, "-S", "bot.py", "again"]))
    time.sleep(60)
line = socket.socket(socket.AF_UNIX)
line.settimeout(60)
line.connect(os.environ["CONQUIAN_ARENA"].removeprefix("unix:"))
line.sendall(line.recv(1))
""")
    code = f"""
import pickle, sys
from conquian_arena.sandbox.child import ContainedChild
if not {tied}:
    ContainedChild._kill_when_runner_ends = lambda self: None
sandbox, arguments = pickle.load(sys.stdin.buffer)
child = sandbox.launch(*arguments)
sys.stdin.read()
"""
    program = Program("", command=("python3", "-S", "bot.py"))
    order = pickle.dumps((sandbox, (program, mock.folder, mock.address, Limits().memory)))
    with (
        mock.listen() as listener,
        subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as runner,
    ):
        runner.stdin.write(order)
        runner.stdin.flush()
        with listener.accept()[0] as line:
            runner.kill()
            runner.wait()
            try:
                line.sendall(b"?")
                survived = line.recv(1) == b"?"
            except ConnectionError:
                survived = False
    assert survived is not tied


@everywhere
def test_scratch_starts_empty_and_goes_with_the_process(mock, name):
    script = """
import os
home = os.environ["HOME"]
print(home == os.environ["TMPDIR"], os.path.exists(f"{home}/deep"))
os.symlink(os.getcwd(), f"{home}/link")
os.makedirs(f"{home}/deep/er")
os.mkdir(f"{home}/deep/closed", 0)
"""
    (mock.folder / "kept").touch()
    for _ in range(2):
        assert mock.run(back_end(name), script) == (0, "True False\n")
    for child in mock.children:
        child.kill()
        assert not os.path.exists(f"{child.home}/deep")
        assert name == "bubblewrap" or not os.path.exists(child.home)
    assert os.listdir(mock.folder) == ["kept"]


@pytest.mark.parametrize("name", ["landlock", "none"])
def test_scratch_on_the_host_goes_when_the_runner_is_killed(mock, name):
    code = """
import os, pickle, sys
sandbox, arguments = pickle.load(sys.stdin.buffer)
child = sandbox.start(*arguments)
os.read(child.output, 1)
print(child.home, flush=True)
sys.stdin.read()
"""
    script = "import os, time; os.mkdir(os.environ['HOME'] + '/made'); print(); time.sleep(60)"
    order = back_end(name), (Program(""), mock.folder, mock.address, Limits().memory, script)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as runner:
        runner.stdin.write(pickle.dumps(order))
        runner.stdin.flush()
        scratch = Path(runner.stdout.readline().decode().strip())
        assert os.listdir(scratch) == ["made"]
        runner.kill()
    until(lambda: not scratch.exists())


@contained
def test_a_deleted_file_that_is_only_mapped_is_counted(mock, name):
    script = """
import ctypes, os, time
path = os.environ["TMPDIR"] + "/hidden"
file = os.open(path, os.O_CREAT | os.O_RDWR)
os.write(file, bytes(4 << 20))
ctypes.CDLL(None).mmap(None, ctypes.c_long(1), 1, 1, file, ctypes.c_long(0))
os.close(file)
os.unlink(path)
print()
time.sleep(60)
"""
    child = mock.start(back_end(name), script)
    assert os.read(child.output, 1) == b"\n"
    assert Meter(child.pid, child.scratch).size().scratch >= 4 << 20


def test_memory_is_counted_after_the_first_thread_has_ended(mock):
    script = """
import _thread, ctypes, time
kept = b"x" * (32 << 20)
_thread.start_new_thread(time.sleep, (60,))
ctypes.CDLL(None).pthread_exit(None)
"""
    child = mock.start(back_end("landlock"), script)
    until(lambda: psutil.Process(child.pid).status() == psutil.STATUS_ZOMBIE)
    assert Meter(child.pid, child.scratch).size().used > 32 << 20


@contained
def test_the_hosts_soft_limits_are_not_inherited(mock, name):
    sandbox = back_end(name)
    script = """
import resource, threading
meeting = threading.Barrier(17, timeout=30)
for _ in range(16):
    threading.Thread(target=meeting.wait, daemon=True).start()
meeting.wait()
print(*(resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_STACK, resource.RLIMIT_AS)))
"""
    with ExitStack() as undo:
        for kind, soft in ((resource.RLIMIT_STACK, 128 << 20), (resource.RLIMIT_AS, 1 << 40)):
            before = resource.getrlimit(kind)
            undo.callback(resource.setrlimit, kind, before)
            resource.setrlimit(kind, (soft, before[1]))
        assert mock.run(sandbox, script) == (0, f"{8 << 20} {resource.RLIM_INFINITY}\n")


def test_a_hard_limit_that_is_too_low_is_the_hosts_fault():
    code = """
import resource
from conquian_arena.errors import ArenaError
from conquian_arena.sandbox.limits import resource_limits
resource_limits(1 << 30, 256)
for name, value in [  # in the reverse of the order in which they are checked
    ("STACK", 4 << 20), ("FSIZE", 1 << 20), ("NOFILE", 100), ("CPU", 60), ("AS", 1 << 30),
    ("DATA", 1 << 29),
]:
    resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))
    try:
        resource_limits(1 << 30, 256)
    except ArenaError as error:
        print(error)
"""
    lines = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert [line.partition("ulimit -")[2][0] for line in lines] == list("sfntvd")
    assert "(ulimit -n) is 100, and a bot needs 256. No bot is to blame." in lines[2]


@contained
def test_the_sandboxs_own_failure_is_an_error_and_leaks_nothing(mock, name):
    sandbox, me = back_end(name), psutil.Process()
    broken = replace(sandbox, filters=replace(sandbox.filters, first=b"\xff" * 8))
    hidden = replace(
        sandbox, paths=replace(sandbox.paths, site_packages=(str(mock.folder.parent),))
    )
    children, files = set(me.children()), me.num_fds()
    for faulty, folder, reason in (
        (broken, mock.folder, "cannot load a seccomp filter"),
        (hidden, mock.folder, mock.folder.parent.name),
        (sandbox, mock.folder / "lost", "No such file"),
    ):
        with pytest.raises(ArenaError, match=f"{reason}.*No bot is to blame"):
            faulty.launch(Program("", "bot.py"), folder, mock.address, Limits().memory)
    assert set(me.children()) <= children
    assert me.num_fds() <= files
