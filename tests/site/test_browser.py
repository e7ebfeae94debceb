"""The site in a real Chromium. The `page` fixture watches the console and the network."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from conquian import Move
from conquian_arena import League
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.referee.replay import steps
from websites import ODD_NAME, build, serving

pytestmark = pytest.mark.slow

expect = pytest.importorskip("playwright.sync_api").expect

# Presses "one move on" until the game ends, and reads each position off the table.
WALK = """() => {
  const cards = (root, selector) => [...root.querySelectorAll(`${selector} .card`)]
    .map((card) => card.dataset.card ?? "?");
  const seen = [], forward = document.getElementById("forward");
  for (;; forward.click()) {
    const seats = [...document.querySelectorAll(".seat")]
      .sort((a, b) => a.dataset.seat - b.dataset.seat);
    seen.push({
      hands: seats.map((seat) => cards(seat, ".hand")),
      melds: seats.map((seat) =>
        [...seat.querySelectorAll(".meld")].map((m) => cards(m, "").sort())),
      offer: cards(document, ".offer"),
      stock: document.querySelector(".stock .label").textContent,
      forced: Boolean(document.querySelector(".stamp")),
      named: [...document.querySelectorAll("#caption .chip")].map((chip) => chip.textContent),
    });
    if (forward.ariaDisabled === "true") return seen;
  }
}"""


def assert_replays(page, game, sight=None):
    """The page shows each position of the record, as `sight` knew it."""
    page.emulate_media(reduced_motion="reduce")
    signs = str.maketrans("♣♦♥♠", "cdhs", "\ufe0e")
    positions = [step.state for step in steps(game)]
    for shown, state in zip(page.evaluate(WALK), positions, strict=True):
        hidden = set() if sight is None else set(map(str, state.view(sight).unseen))
        hands = [list(map(str, hand)) for hand in state.hands]
        assert hidden.isdisjoint(chip.translate(signs) for chip in shown.pop("named"))
        assert shown == {
            "hands": [
                [card for card in hand if card not in hidden] + ["?"] * len(hidden & set(hand))
                for hand in hands
            ],
            "melds": [
                [sorted(map(str, meld)) for meld in game.rules.melds(table)]
                for table in state.tables
            ],
            "offer": [str(state.offer)] if state.offer else [],
            "stock": f"Stock · {len(state.stock)}",
            "forced": state.phase == "forced",
        }


def replay_of(site, game, place=""):
    return f"{(site / 'games' / game.id).as_uri()}.html{place}"


def test_the_standings_agree_with_the_api_and_sort(page, site, league):
    bots = League.open(league).table().to_dict()["bots"]
    page.goto((site / "index.html").as_uri())
    names = page.locator("#standings tbody bdi")
    expect(names).to_have_text([bot["name"] for bot in bots])
    expect(page.locator("#standings td > b")).to_have_text([f"{bot['mu']:.2f}" for bot in bots])

    page.get_by_role("button", name="Forfeits").click()
    expect(names.first).to_have_text(ODD_NAME)
    page.get_by_role("button", name="Bot").press("Enter")
    expect(names).to_have_text([ODD_NAME, "forcer", "greedy"])
    page.keyboard.press("Enter")
    expect(names).to_have_text(["greedy", "forcer", ODD_NAME])
    expect(page.locator("[aria-sort]")).to_have_attribute("aria-sort", "descending")


@pytest.fixture(scope="module")  # it must outlive a tab, which may still be fetching pictures
def static_host(site):
    """A plain file server, on which the site lies under a path."""
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever).start()
        yield f"http://127.0.0.1:{host.server_port}/{site.name}/"
        host.shutdown()


@pytest.mark.parametrize("way", ["disk", "static_host", "server"])
def test_from_a_cell_to_the_end_of_a_replay(page, site, games, request, way):
    page.goto((site / "index.html").as_uri() if way == "disk" else request.getfixturevalue(way))
    page.get_by_role("link", name="Head to head").click()
    page.wait_for_load_state()
    first, _, third = (name.get_attribute("title") for name in page.locator("tbody th").all())
    page.locator("a.cell").first.press("ArrowRight")
    expect(page.locator("#readout")).to_contain_text(f"{first} against {third}")
    page.keyboard.press("Enter")
    page.locator("a.watch").first.click()
    page.wait_for_url("**/games/*")

    game = next(game for game in games if game.id in page.url)
    assert set(game.bots) == {first, third}
    if way == "disk":  # the script is the same however it is served, and the walk is slow
        assert_replays(page, game)
    page.keyboard.press("End")
    ending = "drawn" if game.winner is None else f"{game.bots[game.winner][-8:]} wins"
    expect(page.locator(".ending")).to_contain_text(ending)

    page.get_by_role("link", name="Same deal, seats swapped").click()
    swapped = next(other for other in games if other.deal == game.deal and other is not game)
    expect(page.locator("h1 bdi")).to_have_text(list(swapped.bots))
    assert swapped.id in page.url


def test_the_controls_and_a_link_to_a_move(page, site, reviewed):
    game, _ = reviewed
    moves, where = game.rounds[0].moves, page.locator("#link")
    page.goto(replay_of(site, game))
    for key, move in (("End", len(moves)), ("ArrowLeft", len(moves) - 1), ("Home", 0)):
        page.keyboard.press(key)
        expect(where).to_have_text(f"Move {move}")
    page.locator("#scrub").fill("7")
    page.get_by_label("One move on").click()
    page.keyboard.press("v")
    expect(page).to_have_url(re.compile("#move=8&seat=0$"))
    page.reload()
    expect(where).to_have_text("Move 8")
    expect(page.locator("#sight [value='0']")).to_be_checked()

    page.get_by_label("All cards").check()
    page.get_by_title("A forced card").first.click()
    expect(where).to_have_text(f"Move {moves.index(Move.FORCE) + 1}")
    expect(page.locator(".stamp")).to_be_visible()

    for place, move in (("#move=-3&seat=9&round=x", 0), ("#move=9999", len(moves))):
        page.goto(replay_of(site, game, place))
        expect(where).to_have_text(f"Move {move}")
    # The page's own update of the address may land between a link and its event.
    page.evaluate("location.hash = '#move=3'; history.replaceState(null, '', '#move=9')")
    expect(where).to_have_text("Move 3")
    page.locator("#log a").nth(len(moves) - 2).click()
    page.keyboard.press(" ")
    expect(page.locator(".ending")).to_be_visible()
    expect(page.get_by_label("Play", exact=True)).to_be_visible()


def test_a_review_shows_its_marks_and_swing(page, site, reviewed):
    game, review = reviewed
    flagged = [decision for decision in review.decisions if decision.flagged]
    page.goto(replay_of(site, game))
    expect(page.locator("#marks .mistake")).to_have_count(len(flagged))
    expect(page.locator("#review polyline")).to_have_count(2)

    mistake = flagged[0]
    page.locator("#review .mistake").first.press("Enter")
    expect(page.locator("#link")).to_have_text(f"Move {mistake.step + 1}")
    said = f"{game.bots[mistake.seat][-8:]} {mistake.habit}, and loses about "
    expect(page.locator("#verdict")).to_contain_text(said)
    loss = float(re.search(r"about (\d+\.\d)", page.inner_text("#verdict"))[1])
    assert loss == pytest.approx(100 * mistake.loss, abs=0.06)

    # The other seat could not know the better move.
    page.locator(f"#sight [value='{1 - mistake.seat}']").check()
    expect(page.locator("#verdict")).to_be_empty()
    expect(page.locator(f"#review polyline.seat-{mistake.seat}")).to_be_hidden()
    page.keyboard.press("Home")
    assert_replays(page, game, sight=1 - mistake.seat)


def test_a_forfeit_stays_text(page, site, games):
    game = next(game for game in games if game.forfeit)
    page.goto((site / "bots/4.html").as_uri())
    expect(page).to_have_title(f"{ODD_NAME} · Conquian league")
    page.locator("#forfeits a").first.click()
    expect(page.locator(".ending")).to_have_text(
        f"{ODD_NAME[:9]}…{ODD_NAME[-8:]} forfeits, and {game.bots[game.winner]} wins"
    )
    expect(page.locator("#forfeit")).to_contain_text("</samp><script>alert(2)</script>")


@pytest.mark.parametrize("players", [3, 4])
def test_rummy_as_one_seat_saw_it_with_the_running_score(page, rummy_league, players):
    folder = rummy_league(players)
    build(folder, folder.parent / "site")
    with LeagueFolder(folder) as league:
        game = next(league.store.games.select())
    page.goto(replay_of(folder.parent / "site", game, "#seat=2"))
    assert_replays(page, game, sight=2)
    cells = page.locator("#rounds tbody tr:last-child td")
    assert [int(text.split()[-1]) for text in cells.all_text_contents()] == list(game.totals)
    expect(page.locator("#same-deal a")).to_have_count(players - 1)

    page.locator("#rounds a").last.click()
    expect(page.locator("#link")).to_have_text("Round 2, move 0")
    expect(cells).to_have_text([""] * players)
    expect(page.locator("[data-seat='0'] .points")).to_have_text(
        f"{game.rounds[0].points[0]} of 1000 pts"
    )


def test_every_page_fits_a_phone_and_has_both_themes(page, site, reviewed):
    page.set_viewport_size({"width": 340, "height": 700})
    outside = """() => [...document.querySelectorAll("main *, header *")].filter((element) =>
      !element.parentNode.closest(".sheet, .name, svg, #sight span") &&
      element.getBoundingClientRect().right > innerWidth).map((element) => element.outerHTML)"""
    pages = ["index", "head-to-head", "bots/4", "pairings/1-4", f"games/{reviewed[0].id}"]
    for name in pages:
        page.goto((site / f"{name}.html").as_uri())
        assert page.evaluate(outside) == [], name

    light, dark, body = "rgb(247, 238, 219)", "rgb(26, 20, 32)", page.locator("body")
    expect(body).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    page.locator("#theme").click()
    page.reload()
    expect(body).to_have_css("background-color", light)


def test_a_live_page_follows_a_run_and_keeps_its_order_and_focus(page, copy):
    with serving(copy) as address:
        page.goto(address)
        page.get_by_role("button", name="Bot").click()
        League.open(copy).run(deals=35, jobs=1)
        expect(page.locator(".kicker")).to_contain_text("210 games")
        expect(page.locator("#live .count")).to_have_text("210 of 210 games")
        expect(page.locator("#standings tbody bdi")).to_have_text([ODD_NAME, "forcer", "greedy"])
        expect(page.get_by_role("button", name="Bot")).to_be_focused()
        page.goto("about:blank")  # before the server stops answering
