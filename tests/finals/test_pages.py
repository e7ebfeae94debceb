import shutil

import pytest

from conquian_arena import League
from websites import Parsed, build, get, serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def knockout(league, tmp_path_factory):
    home = tmp_path_factory.mktemp("knockout")
    copy = League(shutil.copytree(league, home / "league"))
    final = copy.final(knockout=True, deals=3, jobs=1)
    build(copy.folder, home / "site")
    return final, home


def test_the_site_has_the_final_its_replays_and_the_history(knockout):
    final, home = knockout
    page = Parsed((home / "site/final.html").read_text())
    assert final.verdict in page.text
    replays = [link.partition("#")[0] for link in page.links if "games/" in link]
    assert len(replays) == 2 and all((home / "site" / link).exists() for link in replays)
    history = Parsed((home / "site/history.html").read_text()).text
    assert "v2" in history and "greedy It has no score against an example." in history
    with serving(home / "league") as address:
        for path in ("final.html", "projector.html", "history.html", *replays):
            assert get(address, f"/{path}")[0] == 200


def test_every_final_stays_on_the_site_and_a_replay_says_so(knockout, tmp_path):
    first, home = knockout
    league = League(shutil.copytree(home / "league", tmp_path / "league"))
    league.final(knockout=True, deals=3, again=True, jobs=1)
    build(league.folder, tmp_path / "site")
    with serving(league.folder) as address:
        for read in (
            lambda path: (tmp_path / "site" / path).read_text(),
            lambda path: get(address, f"/{path}")[1],
        ):
            newest, oldest = Parsed(read("final.html")), Parsed(read("final-1.html"))
            assert "This is a replay" in newest.text and "final-1.html" in newest.links
            assert "This is a replay" not in oldest.text and first.verdict in oldest.text
            assert "projector-1.html" in oldest.links
            assert "replay of final 1" in read("projector-2.html")
            assert "replay of final" not in read("projector-1.html")
        assert get(address, "/final-3.html")[0] == 404


def test_the_projector_reveals_nothing_until_a_key_is_pressed(knockout, page):
    final, home = knockout
    page.goto((home / "site/projector.html").as_uri())

    def shown():
        return page.locator("main").inner_text()

    assert "%" not in shown() and "wins" not in shown()
    assert not page.locator(".round").last.locator(".side").first.is_visible()
    page.keyboard.press("g")
    assert sum(map(float, filter(None, page.locator(".tally").all_inner_texts()))) == 1
    page.keyboard.press("Space")
    assert "%" in shown() and "wins" not in shown()
    for _ in ("third place", "final"):
        assert final.verdict not in shown()
        page.keyboard.press("Space")
    assert final.verdict in shown()
