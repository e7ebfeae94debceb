"""A hosted league forgives a slip, and speaks to whoever is reading it. In Chromium."""

import io
import re
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from command import write_bot
from conquian_arena import League
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.server import invitations
from hosted_leagues import Visitor, add_settings, bot, hosting, tokens

pytestmark = pytest.mark.slow
expect = pytest.importorskip("playwright.sync_api").expect

ORGANISERS_WORDS = re.compile(r"`conquian|league\.toml|--[a-z]")
FAULTY = "print('ann-prints'); assert view.stock_size > 4, 'ann-fails'"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    home = tmp_path_factory.mktemp("forms")
    league = League.create(home / "league", deals=6, move_time=30, seed=1)
    add_settings(league, 'join_code = "Blue Heron"')
    change_setting(league, "max_files", 3)
    ann, organiser = tokens(league, "Ann Lee", organiser=True)
    league.submit(write_bot(home / "ann.py", FAULTY), name="Ann Lee")
    league.submit("greedy")
    league.run(jobs=1)
    with hosting(league) as address:
        yield SimpleNamespace(**locals())


@pytest.fixture
def visit(browser, host):
    """Opens a phone's tab of its own, signed in with a token if one is given."""
    pages, errors = [], []

    def visit(token=None, *, scripts=True, address=host.address):
        size = {"width": 375, "height": 553}
        pages.append(page := browser.new_page(viewport=size, java_script_enabled=scripts))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(f"{address}sign-in.html")
        if token:
            page.fill("#token", token)
            press(page, "Sign in")
            page.wait_for_selector("#following")
        return page

    yield visit
    for page in pages:
        page.close()
    assert errors == []


def change_setting(league, key, value):
    path = league.folder / "league.toml"
    others = re.sub(rf"(?m)^{key} =.*", "", path.read_text())
    path.write_text(f"{others}\n{key} = {value}\n")


def press(page, name):
    page.get_by_role("button", name=name).click()


def press_twice(page, name):
    """As a double click does on a slow line: two requests arrive, and the second is answered."""

    def send_twice(route):
        request = route.request
        headers = request.all_headers() | {"origin": "/".join(request.url.split("/")[:3])}
        with Visitor(request.url) as first:
            answer = first.post(request.url, content=request.post_data_buffer, headers=headers)
        statuses.append(answer.status_code)
        route.continue_()

    statuses = []
    page.route(re.compile("/(join|invite|version)$"), send_twice, times=1)
    with page.expect_navigation():
        press(page, name)
    assert statuses == [303]


def names(league):
    return [each.name for each in league.entrants().entrants]


def whose(host, link):
    return Visitor(host.address, link.rpartition("#")[2]).get("api/me").json()["name"]


def upload(page, name, text):
    page.set_input_files("[name=file]", {"name": name, "mimeType": "text/plain", "buffer": text})
    press(page, "Upload")


@pytest.mark.parametrize("scripts", [True, False])
def test_joining_twice_or_with_a_wrong_code_makes_one_entrant(host, visit, scripts):
    page, name = visit(scripts=scripts), f"Jo {scripts}"
    page.fill("[name=name]", name)
    page.fill("[name=code]", "Blue Herring")
    press(page, "Join")
    expect(page.get_by_role("alert")).to_contain_text("not this league's code")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.fill("[name=code]", "Blue Heron")
    press_twice(page, "Join")
    link = page.inner_text("#link")
    page.reload()
    assert page.inner_text("#link") == link and whose(host, link) == name
    assert names(host.league).count(name) == 1

    stranger = visit(host.ann)
    stranger.goto(page.url)
    assert link not in stranger.content()


def test_inviting_twice_or_reloading_keeps_the_link(host, visit):
    page = visit(host.organiser, scripts=False)
    page.fill("[name=name]", "Ann Lee")
    press(page, "Add and invite")
    expect(page.get_by_role("alert")).to_contain_text("is an entrant already")
    assert not ORGANISERS_WORDS.search(page.inner_text("main"))
    page.fill("[name=name]", "Bo Wu")
    press_twice(page, "Add and invite")
    first, address = page.inner_text("#link"), page.url
    page.reload()
    assert page.inner_text("#link") == first and whose(host, first) == "Bo Wu"

    press(page, "New link Bo Wu")
    press_twice(page, "Yes, new link")
    second = page.inner_text("#link")
    page.goto(address)
    expect(page.locator("main")).to_contain_text("cannot be shown again")
    assert second != first and whose(host, second) == "Bo Wu"


def test_an_upload_or_going_back_counts_once(host, visit):
    [token] = tokens(host.league, "Cy Roe")
    page, script = visit(token), Visitor(host.address, token)
    sent = {"files": {"file": ("a.py", bot())}, "data": {"key": "one form"}}
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda _: script.post("api/submissions", **sent), range(2))
    assert len({answer.json()["id"] for answer in answers}) == 1

    page.set_input_files("[name=file]", {"name": "b.py", "mimeType": "", "buffer": bot("2")})
    page.evaluate("upload.requestSubmit(), upload.requestSubmit()")
    expect(page.locator("#uploads .accepted")).to_have_count(2)
    press_twice(page, "Go back to version 1")
    assert page.locator("#uploads li").count() == 2
    assert script.get("api/me").json()["version"] == 3
    host.league.remove_entrants("Cy Roe")


def test_a_newcomer_is_shown_the_way_and_can_follow_a_refusals_advice(host, visit):
    [token] = tokens(host.league, "Di Park")
    page = visit(token)
    expect(page.locator("main")).to_contain_text(f"knows you as {page.inner_text('h1')}")
    for link in page.locator(".steps a").all():
        assert page.request.get(link.evaluate("link => link.href")).ok

    two = bot() + bot().replace(b"Player", b"Other")
    upload(page, "my bots.py", two)
    expect(page.locator("#uploads")).to_contain_text("defines 2 bots")
    advice = re.search(r"as in (.+?),", page.inner_text("#uploads"))[1]
    page.get_by_text("Options").click()
    page.fill("[name=entry]", advice)
    upload(page, "my bots.py", two)
    expect(page.locator("#sending")).to_contain_text("Accepted")

    # The same files with another class are another bot, so there is something to go back from.
    page.fill("[name=entry]", advice.replace("Player", "Other"))
    upload(page, "my bots.py", two)
    press(page, "Go back to version 1")
    expect(page.locator("#summary")).to_contain_text("Version 3")
    host.league.remove_entrants("Di Park")


def test_no_refusal_sends_an_entrant_to_the_organisers_tools(host):
    def zipped(*names):
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            for name in names:
                archive.writestr(name, bot(repr(name)))
        return data.getvalue()

    entrant = Visitor(host.address, *tokens(host.league, "Ed Fox"))
    for files, advice in (
        (("a.py", "b.py"), "write a.py under Options"),
        ([f"{number}.txt" for number in range(4)], "ask your organiser"),
        (("a/x.py", "b/y.py", "c/z.py"), "Send only your own"),
    ):
        reason = entrant.enter(zipped(*files), "bots.zip")["reason"]
        assert advice in reason and not ORGANISERS_WORDS.search(reason)


def test_an_alias_that_passes_for_another_comes_back_with_the_reason(host, visit):
    page, alike = visit(host.ann, scripts=False), "gr\N{CYRILLIC SMALL LETTER IE}edy"
    page.fill("[name=alias]", alike)
    press(page, "Change my alias")
    expect(page.get_by_role("alert")).to_contain_text("looks like one")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.locator("[name=alias]")).to_have_value(alike)
    page.fill("[name=alias]", "Heron")
    press(page, "Change my alias")
    expect(page.locator("h1")).to_have_text("Heron")


def test_my_row_is_marked_and_my_games_open_with_their_prints(host, visit):
    lost = host.league.games(bot="Ann Lee", forfeit=True)
    row = Visitor(host.address, host.ann).get("api/me").json()["standing"]
    page = visit(host.ann)
    assert row["forfeits"] > 0
    expect(page.locator("main")).to_contain_text(
        f"It forfeited {row['forfeits']} of its {row['games']} games"
    )
    page.get_by_role("link", name="Standings").click()
    expect(page.locator("tr[aria-current] th")).to_have_text(re.compile(f"{row['name']}.* you"))
    page.goto(f"{host.address}games/{lost.games[0].id}.html")
    expect(page.locator("#prints")).to_contain_text("ann-prints")
    expect(page.locator("#traceback")).to_contain_text("ann-fails")

    public = Visitor(host.address)
    assert "ann-" not in public.get(page.url).text
    assert "<tr aria-current" not in public.get("index.html").text


def test_my_page_alone_says_why_my_bot_failed_its_starts(league, visit, tmp_path):
    [ann] = tokens(league, "Ann")
    source = tmp_path / "ann.py"
    league.submit("greedy")
    # It passed its trial, so only a limit that has since been lowered can stop it.
    source.write_bytes(b"ballast = b'x' * 300_000_000\n" + bot())
    league.submit(source, name="Ann")
    change_setting(league, "memory", '"200 MB"')
    with hosting(league) as address:
        page = visit(ann, address=address)
        expect(page.locator("#summary")).to_contain_text("failed 3 starts")
        expect(page.locator("#notices")).to_contain_text(re.compile("could not start.*emory", re.S))
        assert str(tmp_path) not in page.content()
        assert "ballast" not in Visitor(address).get("index.html").text


def test_disqualifying_asks_first_and_the_entrant_is_told(host, visit):
    entrant = visit(*tokens(host.league, "Fay Orr"))
    page = visit(host.organiser, scripts=False)
    page.get_by_role("button", name="Disqualify Fay Orr").scroll_into_view_if_needed()
    expect(page.locator("#entrants b", has_text="Fay Orr").first).to_be_in_viewport(ratio=1)
    press(page, "Disqualify Fay Orr")
    expect(page.get_by_role("alertdialog")).to_contain_text("Disqualify Fay Orr?")
    press(page, "Cancel")
    assert "disqualified" not in [each.status for each in host.league.entrants().entrants]
    press(page, "Disqualify Fay Orr")
    press(page, "Yes, disqualify")
    expect(entrant.locator("#summary")).to_contain_text("You are disqualified")
    expect(entrant.locator("main input")).to_have_count(0)


def test_a_passed_deadline_is_said_and_closes_the_form(league, visit):
    [ann] = tokens(league, "Ann")
    add_settings(league, f'deadline = "{datetime.now(UTC).isoformat()}"')
    with hosting(league) as address:
        page = visit(ann, address=address)
        expect(page.locator("main")).to_contain_text("The deadline has passed")
        assert page.locator("#upload").count() == 0
        reason = Visitor(address, ann).enter(bot())["reason"]
        assert "Ask your organiser" in reason and not ORGANISERS_WORDS.search(reason)

        change_setting(league, "late", '"mark"')
        upload(page, "late.py", bot("1"))
        expect(page.locator("#notices")).to_contain_text(re.compile(r"\d is marked as late"))


def test_open_pages_follow_a_pause_and_an_upload(host, visit):
    organiser, public = visit(host.organiser), visit()
    public.goto(host.address)
    organiser.get_by_role("button", name="Pause").dblclick(delay=150)
    expect(public.locator("#live")).to_contain_text("paused")
    organiser.get_by_role("button", name="Go on").focus()
    Visitor(host.address, *tokens(host.league, "Gus")).upload(b"def (", "gus.py")
    expect(organiser.locator("#queue")).to_contain_text("gus.py")
    Visitor(host.address, host.organiser).post("organiser/pause", data={"paused": "no"})
    expect(organiser.locator("#refusals")).to_contain_text("gus.py")
    expect(organiser.get_by_role("button", name="Pause")).to_be_focused()


def test_open_pages_follow_a_final_and_its_games_are_mine_too(host, visit):
    def set_finished(finished):
        with LeagueFolder(final.folder) as opened:
            fact = opened.store.facts.final
            fact.set(fact.get() | {"finished": finished})

    final = host.league.final("Ann Lee", "greedy", knockout=True, deals=3, jobs=1)
    set_finished(False)
    organiser, public, projector = visit(host.organiser), visit(), visit()
    expect(organiser.locator("#final")).to_contain_text(f"{final.games} games so far")
    public.goto(host.address)
    expect(public.locator("#live")).to_contain_text(f"{final.games} games in the final")
    projector.goto(f"{host.address}projector.html")
    expect(projector.locator("#progress")).to_be_visible()
    set_finished(True)
    expect(projector.locator("#progress")).to_be_hidden()
    expect(projector.locator("#verdict")).to_be_hidden()
    projector.keyboard.press("Space")
    expect(projector.locator("#verdict")).to_contain_text(final.winner)

    game = f"games/{final.ties[0].replay}.html"
    assert "ann-prints" in Visitor(host.address).sign_in(host.ann).get(game).text
    assert "ann-prints" not in Visitor(host.address).get(game).text


def test_links_work_when_the_host_then_takes_another_port(league, visit, monkeypatch, caplog):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        usual, other = a.getsockname()[1], b.getsockname()[1]
    monkeypatch.setattr(invitations, "USUAL_PORT", usual)
    [invitation] = league.invite("Ann", add=True).invitations
    page = visit()
    with hosting(league, port=other):
        page.goto(invitation.link)
        press(page, "Sign in")
        expect(page.locator("main")).to_contain_text("Signed in as Ann")
        page.goto("about:blank")

    caplog.set_level("INFO", "conquian_arena")
    with socket.create_server(("127.0.0.1", usual)), hosting(league, port=other) as address:
        assert f"pasted into {address}sign-in.html" in caplog.text
        Visitor(address).sign_in(invitation.link)
