import subprocess
import sys
from pathlib import Path

import pytest

from command import conquian
from conquian_arena.author import starter
from conquian_arena.errors import ArenaError, UsageError

FILES = {
    "mybot": "mybot.py",
    "My bot-2": "My_bot_2.py",
    "random": "random_bot.py",
    "pytest": "pytest_bot.py",
    "conquian": "conquian_bot.py",
    "bot": "bot.py",
    "class": "class_bot.py",
    "none": "none.py",
    "view": "view.py",
    "tester": "tester.py",
    "7up": "bot_7up.py",
    "señor.py": "señor.py",
    "🂡": "my_bot.py",
    "bots/deep": "bots/deep.py",
}


def test_any_name_gives_a_bot_that_passes_its_own_tests(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, file in FILES.items():
        files = starter.python_starter(name)
        assert next(iter(files)) == Path(file)
        starter.write(files)
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert f"{4 * len(FILES)} passed" in done.stdout, done.stdout


def test_it_names_the_next_command_and_overwrites_nothing(tmp_path):
    assert "conquian check my_bot.py" in conquian("new", "my bot", cwd=tmp_path).stdout
    (tmp_path / "my_bot.py").unlink()
    (tmp_path / "test_my_bot.py").write_text("mine")
    refusal = conquian("new", "my bot", cwd=tmp_path, status=1).stderr
    assert "test_my_bot.py already exists" in refusal
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "test_my_bot.py": "mine"
    }


def test_it_does_not_write_through_a_dangling_link(tmp_path):
    (tmp_path / "mybot.py").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(ArenaError, match="already exists"):
        starter.write(starter.python_starter(str(tmp_path / "mybot")))
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize("name", ["", " ", ".", "..", "/", ".py", "a\nb", "x" * 101])
def test_an_unfit_name_is_refused(name):
    with pytest.raises(UsageError, match="Try: conquian new mybot") as refusal:
        starter.python_starter(name)
    assert "--name" not in str(refusal.value)
