"""Bots that a release took in, and that rely on how it imported them, still play."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

from conquian_arena.records.bots import Program
from projects import Project, arena_games

# They have a pickle that names `submitted.agent`, broken `__init__.py` files, unused files named as
# Python's modules, an entry called json.py, and imports through the name of their folder.
LEAGUE = Path(__file__).parents[1] / "released" / "c04cf4c" / "league-of-imports.zip"


def test_the_bots_of_a_released_league_play(tmp_path):
    with zipfile.ZipFile(LEAGUE) as files:
        files.extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "league" / "league.db")) as database:
        held = database.execute("SELECT digest, entry FROM versions").fetchall()
    assert len(held) == 4
    for digest, entry in held:
        games = arena_games(Program(digest, entry), tmp_path / "league" / "bots" / digest, "auto")
        assert [game.forfeit for game in games] == [None] * 3, entry


def test_a_stored_bot_keeps_its_helpers_that_are_named_as_pythons_modules(tmp_path):
    files = {
        "statistics.py": "def mean(values): return 1\ndef win_rate(): return 2",
        "queue.py": "class Ring: size = 3",
        "code/__init__.py": "",
        "code/util.py": "N = 4",
        "bot.py": """
            import statistics as stats
            from queue import Ring
            from code import util
            def pick(view):
                assert (stats.mean([4, 8]), stats.win_rate(), Ring.size, util.N) == (1, 2, 3, 4)
                return 0
            {BOT}""",
    }
    games = arena_games(Program("0" * 64, "bot.py"), Project(files).write(tmp_path), "auto")
    assert [game.forfeit for game in games] == [None] * 3
