"""A tour of every kind of page: with axe-core in Chromium, and as a smoke test in Firefox.

With CONQUIAN_SCREENSHOTS=FOLDER, the Chromium tour also leaves a picture of each page there.
"""

import os
import shutil
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import NamedTuple

import pytest

import conquian_arena
from command import write_bot
from conquian_arena import League
from hosted_leagues import add_settings, hosting, tokens
from playing import Visitor
from real_cluster import until
from websites import CLASS, build, serving

pytestmark = pytest.mark.slow

SCREENS = {"phone": {"width": 390, "height": 720}, "desktop": {"width": 1280, "height": 800}}
ENTER, END = "\ue007", "\ue010"  # as WebDriver writes those keys
TOO_WIDE = "document.documentElement.scrollWidth > document.documentElement.clientWidth"


class Stop(NamedTuple):
    template: str
    address: str
    ready: str  # a selector for something that shows once the page, and its scripts, have worked
    form: tuple[tuple[str, str], ...] = ()  # fields to fill in, of a form that is then sent


@pytest.fixture
def tour(league, reviewed, games, class_league, three_seats, tmp_path_factory):
    """For one walk, in order: some stops join or sign in, and an idle game is soon closed."""
    home = tmp_path_factory.mktemp("tour")
    League(shutil.copytree(league, home / "league")).final(knockout=True, deals=3, jobs=1)
    build(home / "league", home / "site")
    site, forfeited = (home / "site").as_uri(), next(game for game in games if game.forfeit)
    rummy_game = League(three_seats).games().games[0].id

    club = League.create(home / "club", deals=6, move_time=30, seed=1)
    add_settings(club, 'join_code = "Blue Heron"')
    ann, organiser = tokens(club, "Ann Lee", organiser=True)
    faulty = write_bot(home / "ann.py", "assert view.stock_size > 4, 'no plan for the end'")
    club.submit(faulty, name="Ann Lee")
    club.submit("greedy")
    club.run(jobs=1)
    club.final("Ann Lee", "greedy", games=40, jobs=1)

    with ExitStack() as stack:
        live, rummy = (stack.enter_context(serving(each)) for each in (class_league, three_seats))
        host = stack.enter_context(hosting(club))
        player = Visitor(host, Authorization=f"Bearer {ann}")
        player.start("greedy")
        player.play_out()
        finished = player.game[1:]
        player.start("greedy")
        sorts, counts, cards = ".sortable th button", "#live .count:not(:empty)", ".seat .card"
        yield [
            Stop("final", f"{host}final.html", "main table"),
            Stop("enter", f"{host}enter.html", "main pre"),
            Stop("sign-in", f"{host}sign-in.html", "#token"),
            Stop("me", f"{host}sign-in.html", "#link", (("name", "Bo"), ("code", "Blue Heron"))),
            Stop("organiser", f"{host}sign-in.html", ".organiser-page", (("token", organiser),)),
            Stop("me", f"{host}sign-in.html", "#upload", (("token", ann),)),
            Stop("own-replay", f"{host}me/games/{club.games().games[0].id}.html", cards),
            Stop("feedback", f"{host}me/habits.html", "[data-conquian] h1"),
            Stop("play-lobby", f"{host}play.html", ".own-games"),
            Stop("play", f"{host}{player.game[1:]}.html", "#actions button"),
            Stop("play-replay", f"{host}{finished}/replay.html", cards),
            Stop("standings", f"{site}/index.html", sorts),
            Stop("head-to-head", f"{site}/head-to-head.html", ".heat [tabindex='0']"),
            Stop("bot", f"{site}/bots/4.html", sorts),
            Stop("pairing", f"{site}/pairings/4-1.html", ".games"),
            Stop("history", f"{site}/history.html", ".chart .point"),
            Stop("rules", f"{site}/rules.html", "main .card"),
            Stop("kit", f"{site}/kit/index.html", "main pre"),
            Stop("kit-manual", f"{host}kit/docs/sdk.html", "main table"),
            Stop("final", f"{site}/final.html", ".bracket"),
            Stop("projector", f"{site}/projector.html", ".bracket"),
            Stop("replay", f"{site}/games/{reviewed[0].id}.html#move=12", cards),
            Stop("replay", f"{site}/games/{forfeited.id}.html#move=end", cards),
            Stop("standings", live, counts),
            Stop("head-to-head", f"{live}head-to-head.html", counts),
            Stop("bot", f"{live}bots/8.html", counts),
            Stop("pairing", f"{live}pairings/9-8.html?only=loss", counts),
            Stop("problem", f"{live}bots/99.html", ".podium"),
            Stop("bot", f"{rummy}bots/3.html", counts),
            Stop("rules", f"{rummy}rules.html", "main .card"),
            Stop("replay", f"{rummy}games/{rummy_game}.html#move=20&seat=0", cards),
        ]


def test_the_tour_has_every_kind_of_page(tour):
    templates = Path(conquian_arena.__file__).parent.glob("*/templates/*.html")
    texts = {file.name.removesuffix(".html"): file.read_text() for file in templates}
    pages = {name for name, text in texts.items() if "{% extends" in text or "<html" in text}
    assert {stop.template for stop in tour} == pages - {"base", "hosted", "kit-page"}


def test_every_page_is_accessible_on_each_screen_and_in_each_theme(browser, tour):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    page, faults = browser.new_page(reduced_motion="reduce"), []
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    for number, stop in enumerate(tour):
        page.goto(stop.address)
        for name, value in stop.form:
            page.fill(f"[name={name}]", value)
        if stop.form:
            page.keyboard.press("Enter")
        page.wait_for_selector(stop.ready, timeout=120_000)
        for screen, theme in product(SCREENS, ("light", "dark")):
            page.set_viewport_size(SCREENS[screen])
            page.emulate_media(color_scheme=theme)
            label = f"{number:02}-{stop.template}-{screen}-{theme}"
            if folder := os.environ.get("CONQUIAN_SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{label}.png", full_page=True)
            # A theme changes only colours.
            rules = {"runOnly": ["color-contrast"]} if theme == "dark" else {}
            found = axe.run(page, options={"resultTypes": ["violations"], **rules}).response
            for rule in found["violations"]:
                places = {(rule["id"], *node["target"]) for node in rule["nodes"]}
                faults += [f"{label}: {fault}" for fault in sorted(places)]
            if page.evaluate(TOO_WIDE):
                faults.append(f"{label}: wider than the screen")
    page.close()
    assert not faults, "\n".join(faults)


class Firefox:
    """The system's own, through Marionette. Playwright drives only a build of its own."""

    def __init__(self, driver, log):
        self.driver, self._log = driver, log

    def find(self, selector):
        """It waits for the element, even on a page that is still to load."""
        print(self.driver.get_url(), selector)  # shown if the wait fails
        return until(lambda: self.driver.find_elements("css selector", selector), 90)[0]

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def script_errors(self):
        own = ("JavaScript error: file:", "JavaScript error: http://127.0.0.1:")
        return [line for line in self._log.read_text().splitlines() if line.startswith(own)]


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("There is no firefox on PATH.")
    marionette = pytest.importorskip("marionette_driver.marionette")
    home = tmp_path_factory.mktemp("firefox")
    log = home / "firefox.log"
    driver = marionette.Marionette(
        bin=program, port=0, headless=True, workspace=str(home), gecko_log=str(log)
    )
    try:
        driver.start_session()
        yield Firefox(driver, log)
    finally:
        driver.cleanup()


def test_every_page_works_in_firefox(firefox, tour, tmp_path):
    for stop in tour:
        firefox.driver.navigate(stop.address)
        for name, value in stop.form:
            field = firefox.find(f"[name={name}]")
            field.send_keys(value)
        if stop.form:
            field.send_keys(ENTER)
        assert firefox.find(stop.ready).is_displayed(), stop
        assert not firefox.evaluate(TOO_WIDE), stop
    assert firefox.script_errors() == []

    (tmp_path / "broken.html").write_text("<script>broken()</script>")
    firefox.driver.navigate((tmp_path / "broken.html").as_uri())
    assert until(firefox.script_errors, 60)  # so an error above would have been seen


def test_in_firefox_an_entrant_finds_their_bot_and_watches_a_loss(firefox, class_league):
    with serving(class_league) as address:
        firefox.driver.navigate(address)
        firefox.find("#search input").send_keys("version b" + ENTER)
        assert firefox.find(".bot-page h1").text == CLASS[-1]
        firefox.find("#opponents a").click()
        firefox.find(".pairing-page a[href^='?only=loss']").click()
        firefox.find("[href^='?only=loss'][aria-current]")
        winner = firefox.find(".games .winner bdi").text
        assert winner == firefox.find("h1 a:last-of-type").text != CLASS[-1]
        firefox.find("a.watch").click()
        firefox.find(".seat .card")
        firefox.find("main").send_keys(END)
        assert firefox.find(".ending").text.endswith(f"{winner[-8:]} wins")
        firefox.driver.navigate("about:blank")
