"""What a phone shows, measured in a real Chromium."""

import pytest

from conquian import Rules
from conquian_arena import League
from conquian_arena.league.folder import LeagueFolder
from staged_leagues import bot_of
from websites import CLASS, REPLAY_FAULTS, build

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

PHONES = [(390, 720), (375, 553), (844, 340)]
OTHER_SCREENS = [(360, 640), (667, 375), (768, 1024), (1280, 600), (1366, 768), (1920, 1080)]

# The text of those elements of which the reader sees all: not cut off, covered or off the screen.
IN_FULL_VIEW = """(selector) => [...document.querySelectorAll(selector)].filter((element) => {
  const range = document.createRange();
  range.selectNodeContents(element);
  const seen = (x, y) => element.closest("td, th").contains(document.elementFromPoint(x, y));
  return [...range.getClientRects()].every((box) =>
    seen(box.left + 3, box.top + 3) && seen(box.right - 3, box.bottom - 3));
}).map((element) => element.textContent)"""


@pytest.fixture(scope="module")
def class_site(class_league):
    build(class_league, class_league.parent / "site", sample=0)
    return class_league.parent / "site"


def test_the_standings_show_whole_names_beside_their_ranks(page, class_site):
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto((class_site / "index.html").as_uri())
    page.locator("#standings").evaluate("table => table.scrollIntoView({block: 'center'})")
    expect(page.locator("#standings thead th").nth(3)).to_have_text("Ranks")
    assert sorted(page.evaluate(IN_FULL_VIEW, "#standings bdi")) == sorted(CLASS)
    assert len(page.evaluate(IN_FULL_VIEW, "#standings td:nth-child(4)")) == len(CLASS)
    lines_by_word = """(name) => [...name.childNodes].filter((node) => node.data).map((word) => {
      const range = document.createRange();
      range.selectNode(word);
      return range.getClientRects().length;
    })"""
    assert page.locator("#standings bdi", has_text=CLASS[-1]).evaluate(lines_by_word) == [1] * 5


@pytest.mark.parametrize("name", ["index", "head-to-head"])
def test_a_scrolled_table_keeps_its_names_and_headings(page, class_site, name):
    page.set_viewport_size({"width": 390, "height": 330})
    page.goto((class_site / f"{name}.html").as_uri())
    expect(page.get_by_text("Scroll sideways for more")).to_be_visible()
    scrolled = """(sheet) => {
      sheet.scrollTo(9999, 9999);
      sheet.scrollIntoView();
      return sheet.scrollLeft > 0 && sheet.scrollTop > 0;
    }"""
    assert page.locator(".sheet").evaluate(scrolled)
    names = page.locator(".sheet tbody bdi").all_text_contents()
    assert len(set(names)) == len(CLASS)
    assert page.evaluate(IN_FULL_VIEW, ".sheet tbody bdi")[-3:] == names[-3:]
    assert page.evaluate(IN_FULL_VIEW, "thead th:last-child > :first-child")

    page.set_viewport_size({"width": 1280, "height": 800})
    expect(page.get_by_text("Scroll sideways for more")).to_be_hidden()


def test_a_long_name_leaves_room_for_the_other_side_of_a_pairing(page, site):
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto((site / "pairings/4-1.html").as_uri())
    spills = "parts => parts.map((part) => part.scrollWidth > part.clientWidth)"
    assert page.locator(".sides > div").evaluate_all(spills) == [False, False]
    expect(page.locator("#games .aside")).to_contain_text("their cards. See them from the side")


def replay_with_most_melds(folder, rules):
    league = League.create(folder / "league", rules=rules, deals=3, seed="melds", move_time=30)
    for name in CLASS[-rules.players :]:
        league.submit(bot_of(care=1), name=name)
    league.run()
    build(league.folder, folder / "site", sample=3)
    with LeagueFolder(league.folder) as opened:
        games = list(opened.store.games.select())
    game = max(games, key=lambda g: sum(len(move.meld) for move in g.rounds[0].moves))
    return (folder / f"site/games/{game.id}.html").as_uri()


def assert_fits(page, address, sizes, every):
    page.emulate_media(reduced_motion="reduce")
    page.goto(address)
    assert len(set(page.locator(".plate bdi").all_inner_texts())) == page.locator(".seat").count()
    for width, height in sizes:
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(REPLAY_FAULTS, every) == [], (width, height)


def test_a_replay_of_four_seats_fits_a_phone(page, tmp_path):
    address = replay_with_most_melds(tmp_path, Rules.rummy(players=4, max_rounds=1, turnovers=0))
    assert_fits(page, address, PHONES, every=1000)


@pytest.mark.parametrize(
    "rules",
    [Rules.classic(), *(Rules.rummy(players=n, max_rounds=1, pickup="any") for n in (2, 3, 4))],
    ids=str,
)
def test_every_move_fits_every_screen(page, tmp_path, rules):
    assert_fits(page, replay_with_most_melds(tmp_path, rules), PHONES + OTHER_SCREENS, every=1)
