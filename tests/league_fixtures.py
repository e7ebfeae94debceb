import shutil

import pytest

from command import write_bot
from conquian_arena import League


@pytest.fixture(scope="session")
def qualified(tmp_path_factory):
    """From the strongest: counter, then greedy and its twin, then passer, then random."""
    home = tmp_path_factory.mktemp("season")
    league = League.create(home / "league", deals=20, seed="season", move_time=30)
    passer = write_bot(home / "passer.py", "if Move.PASS in view.moves: return Move.PASS")
    league.submit("random", "greedy", "counter", write_bot(home / "twin.py"), passer)
    league.run(jobs=1)
    return league


@pytest.fixture
def played(qualified, tmp_path):
    return League.open(shutil.copytree(qualified.folder, tmp_path / "league"))


@pytest.fixture
def empty(tmp_path):
    return League.create(tmp_path / "league", deals=2, seed="season", move_time=30)
