"""An entrant's whole path through a hosted league, and the organiser's, in Chromium."""

import pytest

from conquian_arena import League
from hosted_leagues import add_settings, hosting

pytestmark = pytest.mark.slow

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def fresh(tmp_path):
    league = League.create(tmp_path / "league", deals=5, move_time=30, seed=1)
    league.submit("counter")
    return league


@pytest.mark.parametrize("size", [(1280, 800), (390, 720)], ids=["desktop", "phone"])
def test_an_entrant_goes_from_a_link_to_a_rating(fresh, page, tmp_path, size):
    from playwright.sync_api import expect

    page.set_viewport_size(dict(zip(("width", "height"), size)))
    [invitation] = fresh.invite("Ann Lee", add=True).invitations
    with hosting(fresh) as address:
        page.goto(address)
        page.get_by_role("link", name="How to enter").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="the starter bot").click()
        download.value.save_as(starter := tmp_path / "mybot.py")
        assert fits(page)

        page.goto(f"{address}sign-in.html#{invitation.token}")
        page.get_by_role("button", name="Sign in").click()
        page.locator("[name=file]").set_input_files(starter)
        page.get_by_role("button", name="Upload").click()
        expect(page.locator("#uploads li").first).to_contain_text("Accepted")
        expect(page.locator("#summary")).to_contain_text("ranks")

        page.evaluate(DROP, ["broken.py", "def choose(:"])
        expect(page.locator("#uploads li").first).to_contain_text("line 1: syntax error")
        expect(page.locator("#uploads li").first).to_contain_text("Version 1 goes on playing")
        page.evaluate(DROP, ["mybot.py", starter.read_text() + "# again"])
        page.get_by_role("button", name="Go back to version 1").click()
        expect(page.get_by_role("button", name="Go back to version 2")).to_be_visible()

        page.get_by_label("The name that everyone sees").fill("Heron")
        page.get_by_role("button", name="Change my alias").click()
        expect(page.locator("h1")).to_have_text("Heron")
        assert fits(page)
        page.get_by_role("link", name="against counter").first.click()
        expect(page.locator("main")).to_contain_text("Heron")
        assert fits(page)
        page.goto(f"{address}me.html")
        page.get_by_role("button", name="Sign out").click()
        expect(page.locator("main")).to_contain_text("Heron")
        assert "Ann Lee" not in page.content()
        page.goto("about:blank")


def test_the_organiser_invites_disqualifies_and_pauses(fresh, page):
    from playwright.sync_api import expect

    add_settings(fresh, 'title = "The <club>"')
    [invitation] = fresh.invite(organiser=True).invitations
    with hosting(fresh) as address:
        page.goto(f"{address}sign-in.html#{invitation.token}")
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("A new entrant's name").fill("Bo Wu")
        page.get_by_role("button", name="Add and invite").click()
        expect(page.locator("#link")).to_contain_text("sign-in.html#")
        expect(page.locator(".brand")).to_have_text("The <club>")
        page.goto(f"{address}organiser.html")
        page.get_by_role("button", name="Disqualify Bo Wu").click()
        page.get_by_role("button", name="Yes, disqualify").click()
        page.get_by_role("button", name="Pause").click()
        expect(page.locator("main")).to_contain_text("Paused")
        page.goto("about:blank")
    assert [each.status for each in fresh.entrants().entrants] == ["disqualified"]
