"""Bots that a release took in, and that rely on how it imported them, still play."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

from conquian_arena.records.bots import Program
from projects import arena_games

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
