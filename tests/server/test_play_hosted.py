"""The card table on a hosted league, in Chromium."""

import socket

import pytest

from command import write_bot
from conquian_arena import League
from hosted_leagues import add_settings, hosting, tokens
from playing import button, hand, next_choice, play_to_the_end
from server.test_running import certificate, nginx  # noqa: F401
from websites import ODD_NAME, REPLAY_FAULTS

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow


def test_a_whole_game_behind_nginx_under_a_path(browser, certificate, tmp_path):  # noqa: F811
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"https://127.0.0.1:{port}/league/"
    league = League.create(tmp_path / "league", rules="rummy", max_rounds=1, move_time=30)
    add_settings(league, f'address = "{address}"')
    league.submit("greedy", name=ODD_NAME)
    [invitation] = league.invite("Ann", add=True).invitations
    phone = {"viewport": {"width": 390, "height": 720}, "has_touch": True}
    with (
        hosting(league) as backend,
        nginx(tmp_path, port, backend, certificate),
        browser.new_page(ignore_https_errors=True, **phone) as page,
    ):
        trouble = []  # a breach of the content security policy is an error in the console
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("request", lambda sent: sent.url.startswith(address) or trouble.append(sent.url))
        page.set_default_timeout(60_000)
        page.goto(invitation.link)
        button(page, "Sign in").tap()
        page.wait_for_url("**/me.html")
        page.get_by_role("link", name="Play", exact=True).tap()
        page.wait_for_load_state()
        button(page, "Deal").tap()
        lessons = []
        assert next_choice(page, lessons) == "choose" and lessons[0] == "The goal"
        dealt = hand(page)
        page.reload()
        assert next_choice(page) == "choose" and hand(page) == dealt

        play_to_the_end(page, lambda element: element.tap(), lessons)
        page.tap("#review-link")
        page.wait_for_selector("#review")
        expect(page.locator("h1 bdi")).to_have_text(["you", ODD_NAME])
        theirs = hand(page, 1)
        button(page, "Same deal, other seat").tap()
        page.wait_for_selector("#console")
        next_choice(page, lessons)
        assert set(theirs) <= set(hand(page))  # she may have had to draw
        assert trouble == [] and league.table().games == 0

        league.invite("Ann")  # which signs her out
        button(page, "Hint").tap()
        expect(page.locator("#trouble")).to_have_text("Sign in first.")


def test_an_entrants_replay_follows_the_prints_and_fits_a_phone(page, tmp_path):
    league = League.create(tmp_path / "league", deals=3, move_time=30, seed=1)
    [token] = tokens(league, "Ann")
    talking = """
        print("thinking\\n" * 9)
        self.turns = getattr(self, "turns", 0) + 1
        if self.turns == 3 and view.seat == 1: raise ValueError("no plan")
    """
    league.submit(write_bot(tmp_path / "ann.py", talking), name="Ann")
    league.submit("greedy")
    league.run(jobs=1)
    page.set_extra_http_headers({"Authorization": f"Bearer {token}"})
    page.emulate_media(reduced_motion="reduce")
    with hosting(league) as address:
        forfeited = next(game for game in league.games().games if game.forfeit)
        page.goto(f"{address}me/games/{forfeited.id}.html")
        expect(page.locator("#prints")).to_contain_text("thinking")
        for width, height in [(390, 720), (375, 553), (844, 340)]:
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(REPLAY_FAULTS, 20) == [], (width, height)
        page.set_viewport_size({"width": 1280, "height": 800})
        page.keyboard.press("Home")
        last = page.locator("#prints p").last
        expect(last).not_to_be_in_viewport()
        page.keyboard.press("End")
        expect(last).to_be_in_viewport(ratio=0.5)
        expect(last).to_have_attribute("aria-current", "step")
        trace = page.locator("#traceback")
        trace.scroll_into_view_if_needed()
        expect(trace).to_contain_text("ValueError: no plan")
        expect(trace).to_be_in_viewport(ratio=0.99)

        page.goto(f"{address}me.html")
        link = page.locator("#changing a").first
        link.focus()
        page.evaluate("following.dataset.stamp = changing.dataset.stamp = 'old'")
        expect(page.locator("#changing")).not_to_have_attribute("data-stamp", "old")
        expect(link).to_be_focused()
        page.goto("about:blank")
