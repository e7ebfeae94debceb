"""What honest programs do with files, threads and memory works in the sandbox."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from conquian_arena import match

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the back ends need Linux")

HANDOVER = """
#include <chrono>
#include <future>
#include <thread>

extern "C" int handed_over() {
    auto slow = [] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); return 7; };
    return std::async(std::launch::async, slow).get();
}
"""

BOT = """
import ctypes, mmap, os, shutil, sqlite3, tempfile
from multiprocessing.pool import ThreadPool
from pathlib import Path
from conquian import Bot

with tempfile.TemporaryFile() as nameless:
    nameless.write(b"kept")
    nameless.seek(0)
    assert nameless.read() == b"kept"

with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(".", f"{folder}/copy")
    Path(folder, "empty").touch()
    os.replace(f"{folder}/empty", f"{folder}/copy/moved")
    assert {"moved", "openings.db"} <= set(os.listdir(f"{folder}/copy"))

for journal in ("delete", "wal"):
    first, second = (sqlite3.connect(Path.home() / journal) for _ in range(2))
    first.executescript(f"pragma journal_mode={journal}; create table seen as select 7")
    assert second.execute("select * from seen").fetchall() == [(7,)]

openings = sqlite3.connect("file:openings.db?mode=ro", uri=True)
assert openings.execute("select * from openings").fetchall() == [(7,)]

reserved = mmap.mmap(-1, 16 << 30, mmap.MAP_PRIVATE, prot=0)
shared = mmap.mmap(-1, 100 << 20)
library = ctypes.CDLL("./handover.so")

with ThreadPool(2) as pool:
    assert pool.map(len, ["a", "bc"]) == [1, 2]

class Ordinary(Bot):
    def choose(self, view):
        assert library.handed_over() == 7
        return view.moves[0]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ordinary")
    compiler = ["g++", "-shared", "-fPIC", "-pthread", "-xc++", "-", "-o", folder / "handover.so"]
    subprocess.run(compiler, input=HANDOVER, text=True, check=True)
    with closing(sqlite3.connect(folder / "openings.db")) as database:
        database.execute("create table openings as select 7")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_an_ordinary_bot_plays_without_a_forfeit(folder, sandbox):
    (folder / "bot.py").write_text(BOT)
    result = match(folder, "greedy", deals=2, seed="a", sandbox=sandbox)
    assert (result.games, result.forfeits) == (4, 0)
