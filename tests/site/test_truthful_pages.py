"""Each page tells an entrant the truth, in a real Chromium."""

import re
import shutil

import pytest

from command import write_bot
from conquian import Move
from conquian_arena import League
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.referee.replay import steps
from hosted_leagues import tokens
from websites import CLASS, ODD_NAME, THREE, build, serving, staged_class

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

# Each listed game's id, and the result that is written beside it.
LISTED = """() => [...document.querySelectorAll(".games tbody tr")].map((row) =>
  [row.querySelector("a").href.slice(-21, -5), row.querySelector(".result").textContent])"""


@pytest.fixture(scope="module")
def three(three_seats):
    """The league of three seats: its address, and its games."""
    with LeagueFolder(three_seats) as league, serving(three_seats) as address:
        yield address, list(league.store.games.select())


def follow(page, link):
    with page.expect_navigation():
        link.click()


def only(page, label):
    follow(page, page.get_by_role("link", name=label, exact=True))
    return page.evaluate(LISTED)


def result(game, name):
    return game.verdict.result_for(game.bots.index(name))


def test_a_pairing_speaks_for_the_bot_that_led_to_it(page, server, games):
    between = [game for game in games if set(game.bots) == {"greedy", ODD_NAME}]
    lost = [[game.id, "Lost"] for game in between if result(game, ODD_NAME) == "loss"]
    page.goto(f"{server}bots/4.html")
    follow(page, page.locator("#opponents").get_by_role("link", name="greedy"))
    assert only(page, "Lost") == lost[:24] != []
    assert only(page, "Forfeited") == [[g.id, "Lost"] for g in between if g.forfeit][:24] != []

    follow(page, page.locator("#other-side"))
    assert page.url.endswith("/pairings/1-4.html#games")  # the address that it always had
    assert only(page, "Won") == [[id, "Won"] for id, _ in lost[:24]]
    assert only(page, "Forfeited") == []

    page.goto(f"{server}head-to-head.html")
    for row in page.locator(".heat tbody tr").all():
        number = re.search(r"\d+", row.locator("a.name").get_attribute("href"))[0]
        for cell in row.locator("a.cell").all():
            assert cell.get_attribute("href").startswith(f"pairings/{number}-")


def test_a_static_site_has_a_loss_for_each_side(page, site, games):
    for number, name, other in ((2, "forcer", "greedy"), (1, "greedy", "forcer")):
        page.goto((site / f"bots/{number}.html").as_uri())
        follow(page, page.locator("#opponents").get_by_role("link", name=other))
        lost = [id for id, word in page.evaluate(LISTED) if word == "Lost"]
        assert {result(game, name) for game in games if game.id in lost} == {"loss"}


def test_the_usual_site_of_thirty_bots_has_a_loss_to_every_opponent(page, tmp_path):
    league = staged_class(tmp_path / "league", [f"bot{n}" for n in range(30)], deals=12)
    build(league, tmp_path / "site", sample=None)
    page.goto((tmp_path / "site/bots/17.html").as_uri())
    opponents = page.locator("#opponents tbody tr").evaluate_all(
        "rows => rows.map((row) => [row.querySelector('a').href, row.cells[6].textContent])"
    )
    assert len(opponents) == 29
    for address, losses in opponents:
        page.goto(address)
        assert any(word == "Lost" for _, word in page.evaluate(LISTED)) == (losses != "0")


def test_with_three_seats_a_loss_to_an_opponent_is_one_that_it_won(page, three):
    address, games = three
    bot, other, _ = THREE
    winners = [game.winner is not None and game.bots[game.winner] for game in games]
    assert set(THREE) <= set(winners)
    page.goto(f"{address}bots/1.html")
    row = page.locator("#opponents tr", has_text=other)
    losses = int(row.locator("td").nth(5).inner_text())
    follow(page, row.get_by_role("link"))
    lost = only(page, "Lost")
    assert lost == [[g.id, "Lost"] for g, winner in zip(games, winners) if winner == other]
    assert len(lost) == losses

    page.goto(f"{address}pairings/1-3.html?only=win")
    won = [[g.id, "Won"] for g, winner in zip(games, winners) if winner == bot or g.forfeit]
    assert page.evaluate(LISTED) == won[:24]


def test_each_message_of_a_forfeit_is_shown_once(page, three):
    address, games = three
    messages = [g.forfeit.message for g in games if g.forfeit and g.forfeit.kind == "exception"]
    assert len(messages) > 3 and len(set(messages)) == 2
    page.goto(f"{address}bots/3.html")
    shown = page.locator("#forfeits .panel", has_text="Exception").locator("samp")
    expect(shown).to_have_text(sorted(set(messages), key=messages.count, reverse=True))


def test_an_entrants_hidden_messages_are_shown_as_one(page, tmp_path):
    league = League.create(tmp_path / "league", deals=20, seed=1, move_time=30)
    tokens(league, "Ann Lee")
    faulty = write_bot(tmp_path / "ann.py", "assert view.stock_size > 4, view.hand")
    league.submit(faulty, name="Ann Lee")
    league.submit("greedy")
    league.run(jobs=1)
    messages = [row.forfeit.message for row in league.games(forfeit=True).games]
    assert len(set(messages)) > 1
    build(league.folder, tmp_path / "site", sample=0)
    page.goto((tmp_path / "site/bots/1.html").as_uri())
    shown = page.locator("#forfeits .forfeit")
    expect(shown).to_have_text([re.compile(f"It raised an exception. {len(messages)} times$")])


def test_one_seat_sees_neither_anothers_forfeit_message_nor_what_is_to_come(page, three):
    address, games = three
    game = next(game for game in games if game.forfeit and game.forfeit.kind == "illegal")
    seat, message = game.forfeit.seat, page.locator("#forfeit samp")
    page.goto(f"{address}games/{game.id}.html#seat={(seat + 1) % 3}")
    expect(page.locator("#forfeit")).to_be_hidden()
    assert "forfeit" not in page.inner_text("main")
    page.keyboard.press("End")
    expect(page.locator("#forfeit")).to_be_visible()
    expect(message).to_be_hidden()
    expect(page.locator(".ending")).to_have_text("flaky forfeits, and the others draw")
    expect(page.locator("#caption")).to_contain_text(
        re.compile(r"flaky forfeits \(illegal\), and loses. Nobody wins: \S+ and \S+ draw.")
    )
    page.locator(f"#sight [value='{seat}']").check()
    expect(message).to_be_visible()


def test_a_seat_sees_a_mark_only_once_it_has_come(page, site, reviewed):
    game, _ = reviewed
    forced = game.rounds[0].moves.index(Move.FORCE) + 1
    page.goto(f"{(site / 'games' / game.id).as_uri()}.html#move={forced - 1}&seat=0")
    expect(page.locator("#marks .force")).to_have_count(0)
    expect(page.locator("#log .force:visible")).to_have_count(0)
    expect(page.locator("#caption")).to_contain_text(re.compile("fits the table of .* force it"))
    page.keyboard.press("ArrowRight")
    expect(page.locator("#marks .force")).to_have_count(1)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#caption")).to_contain_text("is forced to take")
    tables = list(steps(game))[forced + 1].state.tables
    expect(page.locator(".points")).to_have_text([f"{len(table)} of 11 down" for table in tables])


def test_the_end_of_a_round_of_rummy_and_its_pile(page, three):
    address, games = three
    game = next(game for game in games if game.winner is not None)
    end = next(step for step in steps(game) if step.move is None)
    labels = [name if len(name) <= 18 else f"{name[:9]}…{name[-8:]}" for name in game.bots]
    page.goto(f"{address}games/{game.id}.html")
    expect(page.locator(".pile .label")).to_have_text("Pile · 1 with the offer")

    page.goto(f"{address}games/{game.id}.html#round=1&move=end")
    expect(page.locator("#link")).to_have_text(f"Round 1, move {end.number}")
    counts = [f"{name} {game.rules.count(hand)}" for name, hand in zip(labels, end.state.hands)]
    caption = page.locator("#caption")
    expect(caption).to_contain_text(f"Left in hand: {', '.join(counts)}. The target is 500.")
    page.keyboard.press("End")
    expect(page.locator(".ending")).to_have_text(f"{labels[game.winner]} wins")
    expect(caption).to_contain_text(f"wins, with {max(game.totals)} points after the last round.")


def test_the_skip_link_and_the_speed_menu_leave_a_replay_where_it_is(page, site, reviewed):
    page.goto(f"{(site / 'games' / reviewed[0].id).as_uri()}.html#move=7&seat=1")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    page.reload()
    expect(page.locator("#link")).to_have_text("Move 7")
    expect(page.locator("#sight [value='1']")).to_be_checked()

    page.get_by_label("Speed").press("ArrowDown")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#link")).to_have_text("Move 8")
    expect(page.get_by_label("Speed")).to_have_value("2")


def test_a_bot_has_one_total_when_an_opponent_has_retired(page, copy, games, tmp_path):
    League.open(copy).retire("greedy")
    forfeits = sum(game.forfeit is not None and "forcer" in game.bots for game in games)
    build(copy, tmp_path / "site")
    page.goto((tmp_path / "site/bots/4.html").as_uri())
    expect(page.locator(".figures dt").last).to_have_text("60 games")
    expect(page.locator("#games .aside")).to_contain_text("of 60 games")
    expect(page.locator("#forfeits h3")).to_have_text(f"Exception {forfeits} games")
    expect(page.locator("main")).to_contain_text("Left out: 60 games with old, retired or")


def test_an_open_page_learns_of_owed_games_and_new_limits(page, copy, tmp_path):
    page.clock.install()
    with serving(copy) as address:
        page.goto(address)
        expect(page.locator("#live")).to_contain_text("Live, up to date")
        with LeagueFolder(copy) as league:
            league.store.bots.add("new", "new", league.current("greedy").program, "")
        settings = copy / "league.toml"
        settings.write_text(re.sub("move_time = .*", "move_time = 7", settings.read_text()))
        page.clock.fast_forward(2000)
        expect(page.locator("#live .state")).to_have_text("Live, games are still owed")
        expect(page.locator("#live .count")).to_have_text("180 of 360 games")
        expect(page.locator("#rules")).to_contain_text("7 s a decision")
        page.goto("about:blank")  # before the server stops answering
    build(copy, tmp_path / "site", sample=0)
    page.goto((tmp_path / "site/index.html").as_uri())
    expect(page.locator("main")).to_contain_text("Unfinished. 180 of 360 scheduled games")


def test_the_pages_for_errors_recover(browser, copy):
    page, settings = browser.new_page(), (copy / "league.toml").read_text()
    with serving(copy) as address:
        assert page.goto(f"{address}bots/5.html").status == 404
        with LeagueFolder(copy) as league:
            league.store.bots.add("new", "new", league.current("greedy").program, "")
        expect(page.locator("h1")).to_have_text("new")
        page.goto("about:blank")
        (copy / "league.toml").write_text("deals = [")
        assert page.goto(address).status == 503
        (copy / "league.toml").write_text(settings)
        expect(page.locator("h1")).to_have_text("Standings")
        page.close()


def test_a_bot_that_starts_too_slowly_is_told_so(page, tmp_path):
    slow_import = "import time\ntime.sleep(6)"
    league = League.create(tmp_path / "league", deals=1, start_time=60)
    league.submit("greedy", write_bot(tmp_path / "sleepy.py", top=slow_import))
    settings = league.folder / "league.toml"
    settings.write_text(re.sub("start_time = .*", "start_time = 5", settings.read_text()))
    league.run(jobs=1)
    build(league.folder, tmp_path / "site")
    page.goto((tmp_path / "site/bots/2.html").as_uri())
    expect(page.locator(".notice.bad")).to_contain_text("not ready within its 5 s for starting up")


def test_an_entrant_finds_their_bot_even_as_the_page_changes(page, class_league, tmp_path):
    league = shutil.copytree(class_league, tmp_path / "league")
    page.clock.install()
    with serving(league) as address:
        page.goto(address)
        search, names = page.get_by_label("Find a bot"), page.locator("#standings bdi:visible")
        search.fill("Group Twelve")
        expect(names).to_have_count(2)
        League.open(league).retire(CLASS[-1])
        page.clock.fast_forward(2000)
        expect(names).to_have_text([CLASS[-2]])
        expect(search).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text(CLASS[-2])
        page.goto("about:blank")
