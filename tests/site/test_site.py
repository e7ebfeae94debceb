"""`conquian site`: what it writes, what it keeps back, and where it refuses to write."""

import re
import shutil
import sqlite3
from contextlib import closing
from decimal import Decimal
from itertools import combinations, permutations
from urllib.parse import urlsplit

import pytest

from command import conquian
from conquian import Rules
from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.settings import Settings
from conquian_arena.reports.short_names import short_names
from conquian_arena.reports.words import out_of_100
from conquian_arena.site import addresses, sample
from conquian_arena.site.output import draft_for
from websites import CLASS, ODD_NAME, PRIVATE_PRINT, PRIVATE_SOURCE, Parsed, build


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
    with LeagueFolder(league) as opened:
        digests = [bot.program.digest for bot in opened.store.bots.all()]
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
    for names, pairing in by_pairing.items():
        for name in names:
            lost = [g for g in pairing if g.verdict.result_for(g.bots.index(name)) == "loss"]
            first += lost[:2]
    forfeit = next(game for game in games if game.forfeit)  # they all have one message
    assert reviewed[0] not in (*first, forfeit)
    deals = {game.deal for game in (*first, forfeit, reviewed[0])}
    written = {page.stem for page in (site / "games").iterdir()}
    assert written == {game.id for game in games if game.deal in deals}

    listed = [g.id for g in by_pairing[frozenset({"greedy", "forcer"})] if g.id in written]
    for pairing in (read(site / "pairings/1-2.html"), read(site / "pairings/2-1.html")):
        assert pairing.games == listed
        assert (
            f"{len(listed)} of 60 games. This site holds the first 2 deals of each pairing, "
            "each bot's first 2 losses to each opponent, some forfeits and every reviewed game."
        ) in pairing.text


def test_a_bots_page(site, games):
    assert re.search(r"v2 current .* v1 ", read(site / "bots/2.html").text)
    odd = read(site / "bots/4.html").text
    assert f"Exception {sum(game.forfeit is not None for game in games)} games" in odd
    assert "</samp><script>alert(2)</script>\\u202e{{7*7}}" in odd
    assert ODD_NAME in odd
    assert re.search(r"Longest [\d.]+ m?s, of 30 s allowed", odd)


def test_suspended_and_retired_bots(copy, tmp_path):
    with LeagueFolder(copy) as league:
        league.store.bots.suspend(league.current(ODD_NAME), "It said <b>this</b>.")
    build(copy, tmp_path / "site")
    assert_links_hold(tmp_path / "site")
    standings = read(tmp_path / "site/index.html").text
    assert f"{ODD_NAME} is suspended: It said <b>this</b>." in standings
    assert "30 complete deals" in read(tmp_path / "site/pairings/1-4.html").text

    with LeagueFolder(copy) as league:
        league.store.bots.retire(league.current("greedy"))
    build(copy, tmp_path / "site")
    assert not (tmp_path / "site/bots/1.html").exists()
    assert not (tmp_path / "site/pairings/1-4.html").exists()


def test_a_deal_of_four_seats_serves_all_six_pairings_with_their_own_games(rummy_league, tmp_path):
    folder = rummy_league(4)
    build(folder, tmp_path, sample=2)
    assert_links_hold(tmp_path)
    with LeagueFolder(folder) as league:
        games = list(league.store.games.select())
    for a, b in permutations(range(4), 2):
        names = f"student-{a:02}", f"student-{b:02}"
        between = [g.id for g in games if g.winner is None or g.bots[g.winner] in names]
        if between:
            assert read(tmp_path / f"pairings/{a + 1}-{b + 1}.html").games == between


def test_a_league_too_large_for_a_loss_to_every_opponent(class_league, tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "_ALL_SERVED", 0)
    monkeypatch.setattr(sample, "_PAIRINGS_A_DEAL", 0.01)
    monkeypatch.setattr(addresses, "_MOST_CELLS", 30)
    assert build(class_league, tmp_path, sample=None).replays <= 2 * len(CLASS)
    assert_links_hold(tmp_path)
    for number in range(1, len(CLASS) + 1):
        bot = read(tmp_path / f"bots/{number}.html").text
        assert "first loss to 1 opponent," in bot and "Lost" in bot
    for low, high in combinations(range(1, len(CLASS) + 1), 2):
        has_games = bool(read(tmp_path / f"pairings/{low}-{high}.html").games)
        assert (tmp_path / f"pairings/{high}-{low}.html").exists() == has_games
    grid = "".join(page.read_text() for page in sorted(tmp_path.glob("head-to-head*")))
    assert sorted(map(int, re.findall(r'id="rank-(\d+)"', grid))) == list(range(1, len(CLASS) + 1))
    assert len(list(tmp_path.glob("head-to-head*"))) == 3


@pytest.mark.parametrize(
    "names",
    [
        ["student_bot_07", "student_bot_08", "a"],
        ["group_twelve_final_version_a", "group_twelve_final_version_b", "group_twelve"],
        [f"the_very_same_start_{n}_and_the_very_same_end" for n in (1, 2, 10, 11)],
        [f"same_start_{a}_then_a_long_middle_{b}_and_the_same_end" for a in "xy" for b in "xy"],
    ],
)
def test_short_names_still_differ(names):
    short = short_names(names)
    assert len(set(short.values())) == len(names)
    assert all(cut == name or len(cut) == 18 < len(name) for name, cut in short.items())
    assert len(names) == 4 or max(map(len, short.values())) <= 18


def test_a_share_and_the_rest_add_up():
    for games in (80, 200, 400, 2000):
        for points in range(games + 1):
            for places in (0, 1):
                shown = (out_of_100(n / games, places) for n in (points, games - points))
                assert sum(map(Decimal, shown)) == 100


def test_an_empty_league_says_what_to_do(tmp_path):
    with LeagueFolder.create(tmp_path / "league", Settings(Rules.classic(), 1)):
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
    with (
        draft_for(tmp_path, "a", replace_any=False),
        pytest.raises(ArenaError, match="Another"),
    ):
        build(league, tmp_path)
