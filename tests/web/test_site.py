"""`conquian site`: what it writes, what it keeps back, and where it refuses to write."""

import re
import shutil
import sqlite3
from contextlib import closing, nullcontext
from urllib.parse import urlsplit

import pytest

from command import conquian
from conquian import Rules
from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import League
from conquian_arena.league.settings import Settings
from conquian_arena.web.output import draft_for
from conquian_arena.web.site import write_site
from websites import ODD_NAME, PRIVATE_PRINT, PRIVATE_SOURCE, Parsed


def build(league, out, sample=1):
    with League(league) as opened:
        return write_site(opened, out, title="T", sample=sample, counting=lambda _: nullcontext(id))


def read(path):
    return Parsed(path.read_text(encoding="utf-8"))


def contents(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def assert_links_hold(site):
    """Each link is relative and leads to a file, and each page can be reached."""
    reached = set()
    for page in site.rglob("*.html"):
        for link in map(urlsplit, read(page).links):
            assert not (link.scheme or link.netloc or link.query or link.path.startswith("/"))
            reached.add((page.parent / link.path).resolve() if link.path else None)
    assert {file.resolve() for file in site.rglob("*.html")} <= reached
    assert all(file.is_file() and site.resolve() in file.parents for file in reached - {None})


def test_links_hold_and_no_name_reaches_a_file_name(site):
    assert_links_hold(site)
    assert all(re.fullmatch(r"[\w./-]+", name, re.ASCII) for name in contents(site))


def test_nothing_private_is_published(site, league, games):
    assert any(PRIVATE_PRINT in str(game.details.logs) for game in games)
    with League(league) as opened:
        digests = [entrant.program.digest for entrant in opened.store.bots.entrants()]
        private = [opened.secret.hex(), *digests, str(league.parent), "odd.py", "example:"]
    private += [PRIVATE_PRINT, PRIVATE_SOURCE, "Traceback"]
    private += [str(seed) for game in games for seed in game.details.seeds]
    published = b"".join(contents(site).values())
    assert [text for text in private if text.encode() in published] == []


def test_the_sample_is_stated_and_holds_whole_deals_forfeits_and_reviews(site, games, reviewed):
    def current(game):
        return ("forcer", 1) not in zip(game.bots, game.versions, strict=True)

    by_pairing = {}
    for game in filter(current, games):
        by_pairing.setdefault(frozenset(game.bots), []).append(game)
    first = [game for pairing in by_pairing.values() for game in pairing[:4]]
    forfeits = [game for game in games if game.forfeit][:3]
    assert reviewed[0] not in first + forfeits
    deals = {game.deal for game in (*first, *forfeits, reviewed[0])}
    written = {page.stem for page in (site / "games").iterdir()}
    assert written == {game.id for game in games if game.deal in deals}

    pairing = read(site / "pairings/1-2.html")
    assert pairing.games == [game.id for game in by_pairing[frozenset({"greedy", "forcer"})][:4]]
    assert "4 of 60 games. This site holds the first 2 deals of each pairing" in pairing.text


def test_a_bots_page(site, games):
    assert re.search(r"v2 current .* v1 ", read(site / "bots/2.html").text)
    odd = read(site / "bots/4.html").text
    assert f"Exception {sum(game.forfeit is not None for game in games)} games" in odd
    assert "</samp><script>alert(2)</script>\\u202e{{7*7}}" in odd
    assert ODD_NAME in odd
    assert re.search(r"Longest [\d.]+ m?s, of 30 s allowed", odd)


def test_suspended_and_retired_bots(copy, tmp_path):
    with League(copy) as league:
        league.store.bots.suspend(league.current(ODD_NAME), "It said <b>this</b>.")
    build(copy, tmp_path / "site")
    assert_links_hold(tmp_path / "site")
    assert f"Suspended. {ODD_NAME}: It said <b>this</b>." in read(tmp_path / "site/index.html").text
    assert "30 complete deals" in read(tmp_path / "site/pairings/1-4.html").text

    with League(copy) as league:
        league.store.bots.retire(league.current("greedy"))
    build(copy, tmp_path / "site")
    assert not (tmp_path / "site/bots/1.html").exists()
    assert not (tmp_path / "site/pairings/1-4.html").exists()


def test_one_deal_of_four_seats_serves_all_six_pairings(rummy_league, tmp_path):
    assert build(rummy_league(4), tmp_path).replays == 4
    assert_links_hold(tmp_path)
    assert [len(read(page).games) for page in (tmp_path / "pairings").iterdir()] == [4] * 6


def test_an_empty_league_says_what_to_do(tmp_path):
    with League.create(tmp_path / "league", Settings(Rules.classic(), 1)):
        conquian("site", "out", "--title", "<Año 1>", cwd=tmp_path)
    assert_links_hold(tmp_path / "out")
    text = read(tmp_path / "out/index.html").text
    assert all(words in text for words in ("<Año 1>", "conquian submit", "conquian run"))


@pytest.mark.parametrize("out", ["mine", "mine/index.html", "league"])
def test_it_refuses_what_it_did_not_write(copy, tmp_path, out):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/index.html").write_text("my own")
    before = contents(tmp_path)
    with pytest.raises(ArenaError, match="did not write it"):
        build(copy, tmp_path / out)
    assert contents(tmp_path) == before


def test_writing_again_drops_old_pages_and_keeps_other_files(site, league, tmp_path):
    out = shutil.copytree(site, tmp_path / "out")
    own = {"CNAME": b"a", "games/notes.html": b"b"}
    for name, data in own.items():
        (out / name).write_bytes(data)
    build(league, out)
    build(league, tmp_path / "fresh")
    assert contents(out) == contents(tmp_path / "fresh") | own
    assert contents(site).keys() - contents(out).keys()


def test_a_failed_build_changes_nothing(site, copy, tmp_path):
    out = shutil.copytree(site, tmp_path / "out")
    with closing(sqlite3.connect(copy / "league.db")) as database, database:
        database.execute("UPDATE games SET verdict = '-' WHERE verdict IN ('0', '1')")
    for folder in (out, tmp_path / "new"):
        with pytest.raises(ArenaError, match=r"game \w+ is damaged"):
            build(copy, folder)
    assert contents(out) == contents(site)
    assert not (tmp_path / "new").exists()


def test_two_builds_do_not_share_a_folder(league, tmp_path):
    with draft_for(tmp_path), pytest.raises(ArenaError, match="Another"):
        build(league, tmp_path)
