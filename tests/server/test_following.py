"""A hosted league from an entrant's terminal."""

import json
from dataclasses import replace

import pytest

from command import as_json, conquian
from conquian_arena import ArenaError, League, UsageError, match, submit
from conquian_arena.league.settings import read
from hosted_leagues import Visitor, bot, hosting, tokens

pytestmark = pytest.mark.slow


@pytest.fixture
def ann(club, monkeypatch):
    monkeypatch.setenv("CONQUIAN_TOKEN", club.ann)
    return League.open(club.address)


def test_the_table_needs_no_token_and_is_the_organisers(club, tmp_path):
    shown = as_json("table", "--league", club.address, cwd=tmp_path)
    assert shown == club.league.table().to_dict()
    assert repr(League.open(club.address).table()) == repr(club.league.table())


def test_the_description_has_the_package_and_no_code_to_join_with(club):
    visitor = Visitor(club.address)
    described = visitor.get("api/league")
    assert "Heron" not in described.text + visitor.get("kit/league.toml").text
    assert (described.json()["move_time"], described.json()["deals"]) == (30, 6)
    assert visitor.get(described.json()["package"]).content.startswith(b"\x1f\x8b")


def test_versions_are_only_ones_own(club, ann):
    [version] = ann.bots().bots
    assert (version.source, version.games) == ("upload:ann_lee.py", 24)


@pytest.mark.parametrize(
    "query",
    [{}, {"result": "loss", "limit": 3}, {"forfeit": True, "opponent": "greedy", "limit": 50}],
    ids=str,
)
def test_games_are_those_that_the_organiser_lists(club, ann, query):
    mine, theirs = ann.games(**query), club.league.games(bot="Ann Lee", **query)
    assert mine.total == theirs.total > 0
    assert [replace(row, forfeit=None) for row in mine] == [
        replace(row, forfeit=None) for row in theirs
    ]


def test_a_forfeit_opens_with_its_own_words_for_its_author_alone(club, ann, tmp_path):
    where = "--league", club.address
    id = as_json("games", "--forfeit", *where, cwd=tmp_path)["games"][0]["id"]
    assert "ann-fails" in conquian("replay", id[:8], *where, cwd=tmp_path).stdout
    exported = conquian("export", *where, cwd=tmp_path).stdout.splitlines()
    assert id in [json.loads(line)["id"] for line in exported]
    bo = League.open(f"{club.address}sign-in.html#{club.bo}")
    for game in bo.games(limit=50):
        assert "ann-fails" not in str(bo.replay(game.id).to_dict())


def test_what_is_not_an_entrants_is_refused_with_the_reason(club, ann, tmp_path):
    with pytest.raises(UsageError, match="only your own games"):
        ann.games(bot="greedy")
    with pytest.raises(ArenaError, match="no bot called 'Bo Wu'"):
        ann.games(opponent="Bo Wu")
    with pytest.raises(UsageError, match="real_names"):
        ann.table(real_names=True)
    for command in ("run", "verify", "serve"):
        done = conquian(command, "--league", club.address, cwd=tmp_path, status=2)
        assert "needs a league's folder" in done.stderr


def test_a_match_takes_the_leagues_limits(club):
    played = match(lambda view: view.moves[0], "greedy", deals=1, league=club.address)
    assert read(played.folder / "league.toml").limits.move_time == 30


def test_a_bot_that_seldom_forfeits_is_told_so_with_its_rating(league, tmp_path):
    league.submit("greedy")
    [token] = tokens(league, "Cy")
    flaky = "self.luck = getattr(self, 'luck', self.rng.random()); assert self.luck > 1 / 12"
    (tmp_path / "flaky.py").write_bytes(bot(flaky))
    with hosting(league) as address:
        [entry] = submit(tmp_path / "flaky.py", to=address, token=token).entries
    trial, rating, _, link = entry.notes
    assert "trial games (exception at flaky.py, line 4)" in trial
    assert "Its rating is" in rating and link.endswith(f"{address}me.html")
