import re
import shutil

import pytest

from conquian_arena import League
from websites import Parsed, build, get, serving

expect = pytest.importorskip("playwright.sync_api").expect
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


def test_the_projectors_keys_take_one_step_and_a_reload_none(knockout, page):
    page.goto((knockout[1] / "site/projector.html").as_uri())
    revealed = page.locator(".revealed")
    for _ in range(4):
        page.keyboard.down("Space")  # held
    page.keyboard.up("Space")
    assert revealed.count() == 1
    page.keyboard.press("g")
    shown = page.inner_text("main")
    page.reload()
    assert page.inner_text("main") == shown
    page.focus("#back")
    page.keyboard.press("Space")
    page.keyboard.press("Space")
    assert revealed.count() == 0
    page.click("#back")
    page.keyboard.press("Space")
    assert revealed.count() == 1


@pytest.mark.parametrize("size", [(375, 553), (1024, 768)], ids=str)
def test_the_projector_keeps_each_result_on_the_screen_and_the_rest_secret(knockout, page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto((knockout[1] / "site/projector.html").as_uri())
    page.evaluate("document.fonts.ready")
    hidden, board = page.locator(".tie").last, page.locator("#board")
    before = board.screenshot()
    hidden.locator("bdi").first.evaluate("name => name.textContent = 'A long name '.repeat(9)")
    assert board.screenshot() == before
    for round in page.locator(".round").all():
        page.keyboard.press("Space")
        for part in (round, page.locator(".projector-keys")):
            expect(part).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#verdict")).to_be_in_viewport(ratio=0.99)


def test_nobody_leads_a_final_that_is_over(copy):
    final = League(copy).final("greedy", "forcer", games=40, jobs=1)
    assert final.finished
    assert final.places[0].status == ("wins" if final.clear else "came first")
    assert final.places[1].status != "still in"


def test_history_has_a_scale_and_says_what_its_figures_are(knockout, page):
    page.goto((knockout[1] / "site/history.html").as_uri())
    panel = page.locator(".panel", has_text="v2")
    assert "Score against greedy" in panel.inner_text()
    levels = {
        int(level.inner_text().removesuffix("%")): level.evaluate("each => each.offsetTop")
        for level in panel.locator(".level").all()
    }
    words = re.search(r"scores ([\d.]+)%, and is (\w+) in the table", panel.inner_text())
    low, high, mark = min(levels), max(levels), panel.locator(".point").last
    height = levels[low] + (levels[high] - levels[low]) * (float(words[1]) - low) / (high - low)
    assert mark.evaluate("each => each.offsetTop") == pytest.approx(height, abs=2)
    assert mark.inner_text().startswith(words[2])
