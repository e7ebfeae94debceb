"""A call from the wrong folder changes no other league, and no other league's site."""

import pytest

from conquian_arena import ArenaError, League
from conquian_arena.league.recent import new_run_folder


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return League.create(new_run_folder())


def test_a_run_that_stands_in_for_a_league_is_only_read(run):
    found = League.open()
    assert (found.folder, found.deals, found.verify().problems) == (run.folder, run.deals, [])
    for change in (found.submit, found.add_entrants, found.retire):
        with pytest.raises(ArenaError, match="one-off run"):
            change("greedy")
    assert not run.bots().rows()


def test_a_site_is_replaced_by_another_leagues_only_if_that_is_named(run, tmp_path, monkeypatch):
    index = tmp_path / "public" / "index.html"
    League.create("class/league").site("public", title="Class")
    with pytest.raises(ArenaError, match="another league or run"):
        League.open().site("public")
    League.create("league")
    with pytest.raises(ArenaError, match="another league or run"):
        League.open().site("public")
    assert "Class" in index.read_text()

    monkeypatch.chdir("class")
    League.open().site("../public", title="Week 2")
    assert "Week 2" in index.read_text()
    League.open("../league").site("../public", title="Club")
    assert "Club" in index.read_text()


def test_a_runs_site_is_replaced_by_the_next_runs_unless_its_source_is_unknown(run, tmp_path):
    League.open().site("out")
    League.create(new_run_folder())
    League.open().site("out", title="Second")
    assert "Second" in (tmp_path / "out" / "index.html").read_text()
    (tmp_path / "out" / ".conquian-site").write_text("`conquian site` wrote this folder.\n")
    with pytest.raises(ArenaError, match="another league or run"):
        League.open().site("out")
