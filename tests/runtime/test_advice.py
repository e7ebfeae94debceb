"""What cannot work in the arena fails with its place, its reason and another way to do it."""

import sys

import pytest

from conquian_arena import installing
from conquian_arena.errors import ArenaError
from conquian_arena.referee.faults import CannotStart
from projects import BACK_ENDS, Project, arena_games, sampled, snapshot_of

PROCESSES = (
    "since its limits are for one process. Call the code directly, or use concurrent.futures"
)
NETWORK = "cannot use the network, since it must play unaided. Download what it needs beforehand"
WRITING = "cannot write in its own folder, which all its games share. Write under tempfile"
OUTSIDE = "outside its own folder, since they are other people's. Put its data in that folder"
MACHINE = "cannot inspect the machine or use its devices, since other bots share it"
GUARD = 'under `if __name__ == "__main__":`'

# Each is harmless with no sandbox. No address is ever reached: the socket cannot be made.
ACTS = {
    "socket.socket()": NETWORK,
    "socket.create_server(('127.0.0.1', 0))": NETWORK,
    "subprocess.run([sys.executable, '-c', ''])": PROCESSES,
    "subprocess.check_output(['true'])": PROCESSES,
    "os.popen('true')": PROCESSES,
    "multiprocessing.Pool(1)": PROCESSES,
    "multiprocessing.Process(target=int).start()": PROCESSES,
    "concurrent.futures.ProcessPoolExecutor(1).submit(int)": PROCESSES,
    "os.fork() or os._exit(0)": "cannot start a process",
    "open('notes.txt', 'a')": WRITING,
    "logging.FileHandler(pathlib.Path(__file__).with_suffix('.log'))": WRITING,
    "os.makedirs('cache/deep')": WRITING,
    "shelve.open('seen')": WRITING,
    "sqlite3.connect('seen.db').execute('create table t (a)')": WRITING,
    "open('/home/ana/weights.npy')": OUTSIDE,
    "open(r'C:\\Users\\ana\\weights.npy')": "No such file was handed in",
    "open('weights.npy')": "No such file was handed in",
    "open('w.json')": "has lib/w.json, but the path does not lead there",
    r"open(r'lib\w.json')": "has lib/w.json, but only Windows",
    "open('lib/W.json')": "has lib/w.json, and letter case matters",
    "open('/proc/meminfo')": MACHINE,
    "__import__('psutil').Process().memory_info()": MACHINE,
    "input()": GUARD,
    "exec('from conquian_arena import match')": "cannot import the referee",
    "__import__('util')": "The submission has lib/util.py, but Python does not look there",
}

TRIES_ALL = f"""
import concurrent.futures, logging, multiprocessing, os, pathlib, shelve, socket, sqlite3
import subprocess, sys

ACTS = iter({list(ACTS)!r})

def pick(view):
    eval(next(ACTS))
{{BOT}}"""


def start_error(project, tmp_path, back_end="auto"):
    handed_in = project.write(tmp_path / "project")
    with pytest.raises(CannotStart) as error:
        arena_games(*snapshot_of(handed_in, tmp_path / "snapshots"), back_end)
    return str(error.value)


@pytest.mark.parametrize("back_end", sampled(BACK_ENDS, "bubblewrap"))
def test_a_forbidden_act_forfeits_with_advice(back_end, tmp_path):
    files = {"bot.py": TRIES_ALL, "lib/util.py": "", "lib/w.json": ""}
    handed_in = Project(files).write(tmp_path / "project")
    snapshot = snapshot_of(handed_in, tmp_path / "snapshots")
    games = arena_games(*snapshot, back_end, deals=3 * len(ACTS))
    forfeits = [game.forfeit for game in games if game.forfeit][: len(ACTS)]
    unexplained = {
        act: forfeit.message
        for (act, advice), forfeit in zip(ACTS.items(), forfeits, strict=True)
        if advice not in forfeit.message or forfeit.message.endswith("…")
    }
    assert unexplained == {}


@pytest.mark.parametrize("back_end", sampled(BACK_ENDS, "landlock"))
def test_a_crash_is_placed_by_its_whole_path(back_end, tmp_path):
    project = Project({"src/bot/player.py": "import os\nos.abort()\n{BOT}", "data.txt": ""})
    assert "It was at src/bot/player.py, line 2." in start_error(project, tmp_path, back_end)


def test_a_path_that_holds_the_name_of_the_sandboxs_folder_is_shown_whole(tmp_path):
    project = Project({"src/bot/player.py": "open('src/bot/x')\n{BOT}", "data.txt": ""})
    message = start_error(project, tmp_path, "bubblewrap")
    assert message.startswith("src/bot/player.py, line 1: FileNotFoundError")
    assert "'src/bot/x'" in message


FIRST_LINES = {  # what the message says, and what it never says
    "import sklearn_of_nobody": ("-m pip install sklearn_of_nobody", "The submission has"),
    "import Helper": ("The submission has helper.py", "pip"),
    "import helper.inner": ("No module named 'helper.inner'", "pip"),
    "raise SystemExit": (GUARD, "pip"),
}


@pytest.mark.parametrize("line", sampled(FIRST_LINES, "import sklearn_of_nobody", "import Helper"))
def test_only_a_package_from_elsewhere_is_to_be_installed(line, tmp_path):
    says, never = FIRST_LINES[line]
    message = start_error(Project({"bot.py": f"{line}\n{{BOT}}", "helper.py": ""}), tmp_path)
    assert says in message
    assert never not in message


def test_a_part_of_a_package_is_refused_with_the_folder_to_submit(tmp_path):
    files = {"team/util.py": "", "team/bots/deep.py": "import team.util\n{BOT}"}
    handed_in = Project(files, hand_in="team/bots").write(tmp_path / "project")
    with pytest.raises(ArenaError, match=r"Submit the whole of it: .*project/team$"):
        snapshot_of(handed_in, tmp_path / "snapshots")


def test_an_environment_without_pip_is_never_told_to_run_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert installing.how_to_install("torch").startswith("install torch with the tool that made")
    (tmp_path / "uv").touch(0o700)
    assert installing.how_to_install("torch").startswith("run: uv pip install --python ")
