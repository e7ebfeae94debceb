import random
import shutil

import pytest

from command import conquian, write_bot
from conquian import Move, Rules
from conquian_arena import coach
from conquian_arena.league.folder import League
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Program
from staged_leagues import bot_of, play_deal, store_deals
from websites import ODD_MESSAGE, ODD_NAME, PRIVATE_PRINT, PRIVATE_SOURCE, serving

_QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


@pytest.fixture(scope="session")
def league(tmp_path_factory):
    """Really played: greedy, two versions of forcer, and an oddly named bot that often forfeits."""
    home = tmp_path_factory.mktemp("classic")
    forcing = "if Move.FORCE in view.moves: return Move.FORCE"
    write_bot(home / "forcer.py", forcing)
    failing = f"""
        print({PRIVATE_PRINT!r})
        if view.stock_size < 3: raise ValueError({ODD_MESSAGE!r})
        if view.table and view.stock_size % 2 and Move.PASS in view.moves: return Move.PASS
    """
    write_bot(home / "odd.py", failing, top=f"# {PRIVATE_SOURCE}")
    conquian("init", "--deals", 30, "--seed", "website", "--move-time", 30, cwd=home)
    conquian("submit", "greedy", "forcer.py", cwd=home)
    conquian("run", "--jobs", 1, cwd=home)
    write_bot(home / "forcer.py", forcing, top="SECOND = True")
    conquian("submit", "forcer.py", cwd=home)
    conquian("submit", "odd.py", "--name", ODD_NAME, cwd=home)
    conquian("run", "--jobs", 1, cwd=home)
    return home / "league"


@pytest.fixture(scope="session")
def games(league):
    with League(league) as opened:
        return list(opened.store.games.select(details=True))


@pytest.fixture(scope="session")
def reviewed(league, games):
    """A late game, and so outside any small sample, with a forced card and a mistake."""
    for game in reversed(games):
        if Move.FORCE in game.rounds[0].moves and not game.forfeit:
            review = coach.review_game(game)
            if any(decision.flagged for decision in review.decisions):
                coach.keep(league, review)
                return game, review
    pytest.fail("The seed gives no such game.")


@pytest.fixture(scope="session")
def site(league, reviewed):
    conquian("site", "site", "--sample", 2, cwd=league.parent)
    return league.parent / "site"


@pytest.fixture(scope="session")
def server(league, reviewed):
    with serving(league) as address:
        yield address


@pytest.fixture
def copy(league, reviewed, tmp_path):
    """The league, for a test that changes it."""
    return shutil.copytree(league, tmp_path / "league")


@pytest.fixture(scope="session")
def rummy_league(tmp_path_factory):
    def make(players, **options):
        rules = Rules.rummy(players=players, max_rounds=2, target=1000, turnovers=1, **options)
        folder, rng = tmp_path_factory.mktemp("rummy") / "league", random.Random(players)
        bots = [bot_of(care=seat % 2) for seat in range(players)]
        with League.create(folder, Settings(rules, 2)) as league:
            names = [f"student-{seat:02}" for seat in range(players)]
            entrants = [league.store.bots.add(name, name, Program(name), "") for name in names]
            store_deals(league, entrants, [play_deal(rules, bots, rng) for _ in range(2)], rng)
        return folder

    return make


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while it is open, Playwright holds this thread's event loop."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("There is no chromium on PATH.")
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=_QUIET_CHROMIUM)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A tab in which any console error, dialog or request to another host fails the test."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(60_000)
    trouble, own = [], ("file://", "data:", "http://127.0.0.1:")
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
    yield page
    page.close()
    assert trouble == []
