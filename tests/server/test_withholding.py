"""A half-played deal stays secret, since it can always be finished."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from conquian_arena import League
from hosted_leagues import Visitor, bot, hosting

pytestmark = pytest.mark.slow


@pytest.fixture
def half(club, tmp_path):
    """A copy of the club, in which one of Ann's forfeits has lost the other game of its deal."""
    club.league.backup(tmp_path / "copy")
    league = League(tmp_path / "copy")
    [game] = league.games(bot="Ann Lee", opponent="greedy", forfeit=True, limit=1).games
    with closing(sqlite3.connect(league.folder / "league.db")) as sql, sql:
        deal, id = bytes.fromhex(game.deal), bytes.fromhex(game.id)
        sql.execute("DELETE FROM games WHERE deal_id = ? AND id != ?", [deal, id])
        sql.execute("INSERT INTO facts VALUES ('paused', 'true')")
    return SimpleNamespace(league=league, id=game.id)


def test_an_entrants_own_routes_leave_it_out(club, half):
    with hosting(half.league) as address:
        ann = Visitor(address, club.ann)
        assert ann.get(f"me/games/{half.id[:8]}.html").status_code == 404
        export = ann.get("me/games.jsonl").text
        assert export.count("\n") == 22 and half.id not in export


def test_a_new_version_does_not_publish_it(club, half, tmp_path):
    (tmp_path / "second.py").write_bytes(bot("print('second')"))
    [entry] = half.league.submit(tmp_path / "second.py", name="Ann Lee").entries
    assert entry.version == 2
    with hosting(half.league) as address:
        ann = Visitor(address, club.ann)
        for path in (f"games/{half.id}.html", f"me/games/{half.id}.html"):
            assert Visitor(club.address, club.ann).get(path).status_code == 200
            refusal = ann.get(path)
            assert refusal.status_code == 404 and "may be dealt again" in refusal.text


def test_no_file_for_entrants_holds_it(club, half, tmp_path):
    for league, shown in ((club.league, True), (half.league, False)):
        league.site(tmp_path / "site")
        page = (tmp_path / "site" / "games" / f"{half.id}.html").read_text()
        assert ('"frames"' in page) == shown
        league.feedback(tmp_path / "feedback")
        games = (tmp_path / "feedback" / "Ann Lee" / "games.jsonl").read_text()
        assert (half.id in games) == shown
        page = (tmp_path / "feedback" / "Ann Lee" / "index.html").read_text()
        assert "ann-fails" in page and (half.id[:8] in page) == shown
        for options in ({}, {"real_names": True}, {"bot": "Ann Lee", "details": True}):
            assert (half.id in [game["id"] for game in league.export(**options)]) == shown
    assert half.id in [game["id"] for game in half.league.export(details=True)]
