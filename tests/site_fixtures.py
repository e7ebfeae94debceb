import random
import shutil

import pytest

from command import write_bot
from conquian import Move, Rules
from conquian_arena import League, coach
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Program
from staged_leagues import bot_of, play_deal, store_deals
from websites import (
    CLASS,
    ODD_MESSAGE,
    ODD_NAME,
    PRIVATE_PRINT,
    PRIVATE_SOURCE,
    THREE,
    build,
    serving,
    staged_class,
)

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
    league = League.create(home / "league", deals=30, seed="website", move_time=30)
    league.submit("greedy", home / "forcer.py")
    league.run(jobs=1)
    write_bot(home / "forcer.py", forcing, top="SECOND = True")
    league.submit(home / "forcer.py")
    league.submit(home / "odd.py", name=ODD_NAME)
    league.run(jobs=1)
    return league.folder


@pytest.fixture(scope="session")
def games(league):
    with LeagueFolder(league) as opened:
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
    build(league, league.parent / "site", sample=2)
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
        with LeagueFolder.create(folder, Settings(rules, 2)) as league:
            names = [f"student-{seat:02}" for seat in range(players)]
            versions = [league.store.bots.add(name, name, Program(name), "") for name in names]
            store_deals(league, versions, [play_deal(rules, bots, rng) for _ in range(2)], rng)
        return folder

    return make


@pytest.fixture(scope="session")
def class_league(tmp_path_factory):
    return staged_class(tmp_path_factory.mktemp("class") / "league", CLASS, deals=10)


@pytest.fixture(scope="session")
def three_seats(tmp_path_factory):
    """Really played. One of the three fails in several ways, but too seldom to be suspended."""
    home = tmp_path_factory.mktemp("three")
    failing = """
        luck = self.luck = getattr(self, "luck", None) or self.rng.random()  # once a game
        if view.stock_size < 16 and luck < 0.08: return Move.parse("meld Ac 2d 3h")
        if luck > 0.85: raise ValueError("usual" if luck > 0.89 else "rare")
    """
    folder, flaky = home / "league", write_bot(home / "flaky.py", failing)
    rules = Rules.rummy(players=3, max_rounds=2, target=500, turnovers=1)
    league = League.create(folder, rules=rules, deals=14, seed="three", move_time=30)
    for name, bot in zip(THREE, (bot_of(care=1), bot_of(care=0.8), flaky), strict=True):
        league.submit(bot, name=name)
    league.run(jobs=1)
    assert not any(row.suspension for row in league.table().bots)
    return folder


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
