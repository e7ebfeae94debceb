"""What a replay says at each move, and to whom, in Chromium."""

import re

import pytest

from command import write_bot
from conquian import Cards, Move, Phase, Rules
from conquian_arena import League
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.referee.replay import steps
from staged_leagues import bot_of
from websites import CLASS, REPLAY_FAULTS, build

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

SIGNS = str.maketrans("♣♦♥♠", "cdhs", "\ufe0e")
CARD = re.compile(r"(?<!\w)[A2-7JQK][cdhs](?!\w| steady| flaky)")  # not "As flaky"
FLAKY = """
    if view.seat == 1 and self.rng.random() < 0.06:
        return Move.parse(f"meld {view.offer or ''} {list(view.unseen)[0]}")
    if Move.FORCE in view.moves: return Move.FORCE
"""
TEXT_AT_EACH_MOVE = """(selector) => {
  const texts = [], forward = document.getElementById("forward");
  for (;; forward.click()) {
    texts.push([...document.querySelectorAll(selector)].map((part) => part.innerText).join(" "));
    if (forward.ariaDisabled === "true") return texts;
  }
}"""


def played(folder, rules, names, deals):
    """The games of a small league that also has a flaky bot, each with its replay's address."""
    league = League.create(folder / "league", rules=rules, deals=deals, seed="a", move_time=30)
    for name in names:
        league.submit(bot_of(care=0.5), name=name)
    league.submit(write_bot(folder / "flaky.py", FLAKY))
    league.run(jobs=1)
    build(league.folder, folder / "site", sample=deals)
    with LeagueFolder(league.folder) as opened:
        games = list(opened.store.games.select())
    return [(game, (folder / f"site/games/{game.id}.html").as_uri()) for game in games]


def read(page, address, selector):
    page.emulate_media(reduced_motion="reduce")
    page.goto(address)
    texts = page.evaluate(TEXT_AT_EACH_MOVE, selector)
    return [" ".join(text.translate(SIGNS).split()) for text in texts]


def assert_fits_laptops(page, address):
    page.emulate_media(reduced_motion="reduce")
    page.goto(address)
    for width, height in [(1024, 768), (1280, 720), (1280, 800), (1440, 900)]:
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(REPLAY_FAULTS, 25) == [], (width, height)


@pytest.fixture(scope="module")
def classic(tmp_path_factory):
    return played(tmp_path_factory.mktemp("classic"), Rules.classic(), ["steady"], 30)


@pytest.fixture(scope="module", params=[2, 3, 4])
def rummy(request, tmp_path_factory):
    """A whole game of three rounds, between bots with long names."""
    rules = Rules.rummy(players=request.param, max_rounds=3, target=500, turnovers=1)
    games = played(tmp_path_factory.mktemp("rummy"), rules, CLASS[1 - rules.players :], 3)
    return next((game, address) for game, address in games if not game.forfeit)


def test_a_classic_caption_says_what_happened_and_why(page, classic):
    game, address = next(
        (game, address)
        for game, address in classic
        if Move.FORCE in game.rounds[0].moves[:-1] and not game.forfeit
    )
    captions, found = read(page, address, "#caption"), list(steps(game))
    for step, after, now, then in zip(found, found[1:], captions, captions[1:], strict=False):
        state = step.state
        card, mover, other = state.offer, game.bots[state.seat], game.bots[1 - state.seat]
        expected = {
            Phase.TURNED: f"{mover} turns up {card} from the stock",
            Phase.PASSED: f"{card} is now offered to {mover}",
            Phase.DISCARDED: f"{card} is offered to {mover}",
            Phase.DECLINED: f"{card} fits the table of {other}, so {mover} may force it",
            Phase.FORCED: f"{card} fits the table of {mover}, who must take it",
        }
        assert expected[state.phase] in now
        assert ("so it is dead" in then) == (card in after.state.view(0).pile)
        assert (f"{mover} is forced to take {card}" in then) == (state.phase is Phase.FORCED)


def test_no_text_names_a_hidden_card_in_a_game_that_ends_in_an_illegal_move(page, classic):
    game, address = next(
        (game, address)
        for game, address in classic
        if game.forfeit and "in your hand" in game.forfeit.message
    )
    # The list of cards that the seat has never seen is outside these parts.
    parts, views = "#caption, .side", [step.state.view(0) for step in steps(game)]
    for text, view in zip(read(page, f"{address}#seat=0", parts), views, strict=True):
        assert not Cards(set(CARD.findall(text))) & view.unseen
    page.get_by_label("All cards").check()
    assert Cards(set(CARD.findall(page.inner_text("#forfeit")))) & views[-1].unseen


def test_the_list_keeps_the_current_move_in_view_when_its_room_shrinks(page, classic):
    games = [pair for pair in classic if pair[0].forfeit]
    _, address = max(games, key=lambda pair: len(pair[0].rounds[0].moves))
    page.goto(f"{address}#seat=1")
    page.keyboard.press("End")  # which shows the forfeit, above the list
    expect(page.locator("#forfeit")).to_be_visible()
    expect(page.locator("#log [aria-current]")).to_be_in_viewport(ratio=0.9)


def test_after_a_speed_is_chosen_the_keys_work_the_replay(page, classic):
    page.goto(classic[0][1])
    page.get_by_label("Speed").click()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Speed")).to_have_value("0.5")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#link")).to_have_text("Move 1")
    expect(page.get_by_label("Speed")).to_have_value("0.5")


def test_an_address_can_name_the_end_of_a_middle_round(page, rummy):
    game, address = rummy
    page.goto(f"{address}#round=2&move=end")
    expect(page.locator("#link")).to_have_text(f"Round 2, move {len(game.rounds[1].moves)}")
    expect(page.locator("#caption")).to_contain_text("The target is 500.")


def test_a_long_heading_leaves_the_controls_on_a_laptops_screen(page, rummy):
    assert_fits_laptops(page, rummy[1])


def test_a_classic_replay_fits_a_laptops_screen(page, classic):
    assert_fits_laptops(page, classic[0][1])


def test_a_game_of_one_round_has_no_target(page, tmp_path):
    games = played(tmp_path, Rules.rummy(max_rounds=1), ["steady"], 3)
    game, address = next(pair for pair in games if any(pair[0].totals) and not pair[0].forfeit)
    page.goto(f"{address}#move=end")
    expect(page.locator(".points")).to_have_text([f"{n} pts" for n in game.totals])
    caption = page.inner_text("#caption")
    assert caption.endswith(f"wins, with {max(game.totals)} points.") and "target" not in caption


def test_the_same_deal_opens_with_the_same_cards_hidden(page, server, games):
    page.goto(f"{server}games/{games[0].id}.html#move=3&spoilers=off")
    page.keyboard.press("v")
    page.get_by_role("link", name="Same deal, seats swapped").click()
    page.wait_for_url(lambda url: games[0].id not in url and "seat=0&spoilers=off" in url)
    expect(page.locator('.seat[data-seat="1"] .hand .back')).to_have_count(10)
    page.goto("about:blank")
