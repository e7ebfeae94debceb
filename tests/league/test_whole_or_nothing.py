"""A command that is killed while it makes a folder leaves no league there, and can be repeated."""

import signal
import subprocess
import sys

import pytest

from conquian_arena import ArenaError, League
from conquian_arena.league.drafts import drafted
from conquian_arena.league.folder import is_league

KILLED_IN = """
import os, signal
from unittest.mock import patch
from conquian_arena import League, match

with patch("conquian_arena.store.{step}", lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)):
    {call}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "step", "existed"),
    [
        ("League('league').season('new')", "bots.Bots.add", False),
        ("League('league').season('new')", "bots.Bots.add", True),
        ("League.create('new')", "facts.Fact.set", False),
        ("League('league').backup('new')", "uploads.Uploads.with_status", True),
        ("match('random', 'greedy', deals=1, out='new')", "bots.Bots.add", False),
    ],
)
def test_a_killed_command_leaves_no_league(played, tmp_path, call, step, existed):
    new = tmp_path / "new"
    if existed:
        new.mkdir()
    program = KILLED_IN.format(step=step, call=call)
    killed = subprocess.run([sys.executable, "-c", program], cwd=tmp_path)
    assert killed.returncode == -signal.SIGKILL
    assert not is_league(new) and new.exists() == existed

    assert len(played.season(new).bots().bots) == 5
    assert not League(new).verify().problems
    assert not list(tmp_path.rglob("*.conquian-draft"))
    assert new.stat().st_mode & 0o777 == 0o700


def test_two_commands_do_not_share_a_draft(played, tmp_path):
    with drafted(tmp_path / "new", "A test", last="mine") as draft:
        (draft / "mine").touch()
        with pytest.raises(ArenaError, match="Another command is making"):
            played.season(tmp_path / "new")
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["mine"]
