"""Playing in Chromium, by mouse, touch and keyboard, against the real command."""

import pytest

from conquian import Rules, position
from conquian_arena.play.play_script import choice
from playing import Visitor, button, hand, next_choice, play_to_the_end, play_web

pytestmark = pytest.mark.slow

RUMMY = ("--rules=rummy", "--max-rounds=2", "--target=999", "--turnovers=0")


def card(page, name):
    return page.locator(f'.hand [data-card="{name}"]')


def using(page, use):
    return page.locator(f'[data-use="{use}"]').evaluate_all("all => all.map(c => c.dataset.card)")


def test_a_first_game_by_mouse(page):
    with play_web("greedy", "--seed=c") as (address, _):
        page.goto(address)
        lessons = []
        assert next_choice(page, lessons) == "choose"
        assert lessons[0] == "The goal" and "The jack follows the seven" in lessons
        assert using(page, "melds") == ["5c", "5d"] and len(using(page, "idle")) == 8
        assert page.locator('.seat[data-seat="1"] .hand .back').count() == 7

        card(page, "5c").click()
        assert (using(page, "picked"), using(page, "melds")) == (["5c"], ["5d"])
        button(page, "Take").click()
        page.wait_for_selector(".refusal")
        assert page.locator("#note .chip").count() == 2
        assert "would lie in no meld" in page.inner_text("#note")
        card(page, "5d").click()
        page.click(".offer .card")
        button(page, "Back").click()
        assert using(page, "picked") == [] and button(page, "Pass").is_visible()

        held, seen = hand(page), len(lessons)
        page.reload()
        assert next_choice(page, lessons) == "choose"
        assert (hand(page), len(lessons)) == (held, seen)

        play_to_the_end(page, lambda element: element.click(), lessons)
        assert len(set(lessons)) == len(lessons) > seen
        assert page.inner_text(".ending") == "You win"
        theirs = page.locator('.seat[data-seat="1"] .hand [data-card]')
        assert theirs.count() and not page.locator(".hand .back").count()

        page.click("#review-link")
        page.wait_for_selector("#review")
        dealt = hand(page, 1)
        button(page, "Same deal, other seat").click()
        page.wait_for_selector("#console")
        again = []
        next_choice(page, again)
        assert hand(page, 1) == dealt and "The goal" not in again
        page.goto("about:blank")  # it may still be fetching pictures


def test_rummy_for_three_by_keyboard_alone(page):
    with play_web("greedy", *RUMMY, "--players=3", "--seat=1", "--seed=a", "--no-teach") as served:
        page.goto(served[0])
        rounds = melds = 0
        while (stage := next_choice(page)) != "over":
            if stage == "round over":
                assert "Left in hand" in page.inner_text("#prompt")
                assert not page.locator(".hand .back").count()
                rounds += 1
            else:
                while button(page, "Back").count() == 0 and using(page, "melds"):
                    pick_by_keys(page, using(page, "melds")[0])
                if using(page, "picked") or not using(page, "discards"):
                    page.keyboard.press("Enter")
                    melds += 1
                if not (spare := using(page, "discards")):
                    page.wait_for_selector("#actions >> text=Hint", state="detached")
                    continue
                pick_by_keys(page, spare[-1])
            pressed = page.locator("#actions .main").element_handle()
            page.keyboard.press("Enter")
            pressed.wait_for_element_state("hidden")
        assert rounds == 1 and melds > 1
        page.keyboard.press("Enter")
        page.wait_for_selector("#review")
        page.goto("about:blank")  # it may still be fetching pictures


def pick_by_keys(page, name):
    for _ in range(12):
        if page.evaluate("document.activeElement.dataset.card") == name:
            return page.keyboard.press("Space")
        page.keyboard.press("ArrowRight")
    return pytest.fail(f"The arrow keys never reach {name}.")


@pytest.mark.parametrize(
    "options", [("--seed=c",), (*RUMMY, "--players=4", "--seat=3", "--seed=b")], ids=["2", "4"]
)
@pytest.mark.parametrize("size", [(390, 720), (375, 553), (844, 340)], ids=str)
def test_by_touch_with_the_table_and_the_buttons_on_one_screen(browser, options, size):
    viewport = {"width": size[0], "height": size[1]}
    with (
        play_web("counter", *options) as (address, _),
        browser.new_page(viewport=viewport, has_touch=True) as page,
    ):

        def tap(element):
            for box in (page.locator("#table").bounding_box(), element.bounding_box()):
                assert box["y"] >= 0 and box["y"] + box["height"] <= size[1]
                assert box["x"] >= 0 and box["x"] + box["width"] <= size[0]
            element.tap(position={"x": 10, "y": 14})

        page.goto(address)
        next_choice(page, [])
        tap(card(page, name := hand(page, None)[1]))
        assert using(page, "picked") == [name]
        play_to_the_end(page, tap, [])
        tap(page.get_by_role("button", name="New deal"))


def test_two_tabs_and_leaving(browser):
    with play_web("greedy", "--seed=c", "--no-teach") as (address, _), browser.new_context() as own:
        first, second = own.new_page(), own.new_page()
        for tab in (first, second):
            tab.goto(address)
            next_choice(tab)
        button(first, "Pass").click()
        first.wait_for_selector("#skip")
        next_choice(first)
        button(second, "Pass").click()  # of a card that is gone, so it must not pass this one
        second.wait_for_function("n => moves.children.length == n", arg=first.locator("li").count())
        assert second.inner_text("#prompt") == first.inner_text("#prompt")

        first.get_by_role("link", name="Play", exact=True).click()
        first.once("dialog", lambda dialog: dialog.accept())
        button(first, "Leave").click()
        first.wait_for_selector("text=Not finished")
        button(second, "Hint").click()
        second.wait_for_selector("text=You left this game.")
        first.select_option("[name=seat]", "1")
        button(first, "Deal").click()
        first.wait_for_selector('.place-0[data-seat="1"]')


def test_the_teachers_game_and_the_keys_at_its_end(page):
    with play_web() as (address, _):
        page.goto(address)
        lessons = []
        play_to_the_end(page, lambda element: element.click(), lessons)
        assert {"Forcing", "Being forced", "Ten down", "Your opponent has ten down"} < {*lessons}
        for key, sign in [("r", "#review"), ("s", '.place-0[data-seat="1"]'), ("n", "#console")]:
            page.goto(address)
            assert next_choice(page) == "over"
            page.keyboard.press(key)
            page.wait_for_url(lambda url: url != address)
            page.wait_for_selector(sign)
        page.goto("about:blank")


def test_a_double_tap_presses_one_button_and_leaving_asks_first(browser):
    phone = {"viewport": {"width": 375, "height": 553}, "has_touch": True}
    # The tap and the look are in the page, where a busy machine cannot come between them.
    press_and_look = """(pressed) => new Promise((resolve) => {
        const actions = document.getElementById("actions");
        const isHit = (button) => {
            const { x, y, width, height } = button.getBoundingClientRect();
            return button.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        };
        new MutationObserver(() => {
            const buttons = [...actions.querySelectorAll(".action:not(#skip)")];
            if (buttons.length) resolve(buttons.filter(isHit).map((each) => each.textContent));
        }).observe(actions, { childList: true });
        pressed.click();
    })"""
    with play_web("greedy", "--seed=c") as (address, _), browser.new_page(**phone) as page:
        page.goto(address)
        assert button(page, "Got it").evaluate(press_and_look) == []
        next_choice(page, [])
        assert "green-edged" in page.inner_text("#prompt")
        assert button(page, "Hint").evaluate(press_and_look) == []
        button(page, "Hint").tap()  # a moment later, they work

        asked = []
        page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
        button(page, "Leave the game").tap()
        assert asked == ["Leave this game? It cannot be resumed."]
        state = Visitor(address).state()
        assert (state["stage"], state["answers"]) == ("choose", 0)


VIEWS = [
    position("Ac 4c 5c 6c 7c Jc Qc Kc 4d 4h 4s", drawn="4s", rules=Rules.rummy()),
    position("Ac Jc 2d 5h 4s Qs Ks As", drawn="Jc", table="Jd Jh Js", rules=Rules.rummy()),
    position("Jc 7h", drawn="Jc", table="Jd Jh Js Ah 2h 3h 4h 5h 6h", rules=Rules.rummy()),
    position("Ac Kc 2d 3h 5h 6h 2s 4s Js Qs 7d", drawn="7d", rules=Rules.rummy()),
    position("Ac Kc 2d 2h 5h 6h 2s 4s Js Qs", "7h"),
    position("5c 5s", "6h", table="Ad 2d 3d 4d 7h Jh Qh Kh", phase="forced"),
    position("", "5d", table="Ad 2d 3d 4d Jc Qc Kc Jh Qh Kh"),
]


def test_picking_cards_reaches_every_legal_move(page):
    pick_each = """([moves, offer]) => moves.map((move) => {
        const picker = new MovePicker(moves, offer);
        if (picker.words.includes(move.text)) return move.text;
        if (!picker.discarding) {
            for (const card of move.meld ?? [move.discard]) {
                if (picker.use(card) === "idle") return `${card} is dimmed`;
                picker.toggle(card);
            }
            if (!move.meld) return picker.plainDiscard.text;
            if (picker.move) return picker.move.text;
            picker.discarding = picker.meldIsWhole;
        }
        picker.toggle(move.discard);
        return picker.move.text;
    })"""
    with play_web("greedy") as (address, _):
        page.goto(address)
        for view in VIEWS:
            moves, offer = [choice(view, m) for m in view.moves], view.offer and str(view.offer)
            assert page.evaluate(pick_each, [moves, offer]) == list(map(str, view.moves))
        page.goto("about:blank")


def test_after_any_hint_the_main_button_makes_the_advised_move(page):
    follow_each = """async (moves) => {
        const sent = [];
        for (const move of moves) {
            Server.ask = async (path, answer) => {
                if (answer) sent.push(answer.move);
                return answer ? { refusal: "Try another." } : { text: "Do this.", move };
            };
            for (const pressed of ["[data-key=h]", ".main"]) {
                document.querySelector(`#actions ${pressed}`).click();
                await new Promise((resolve) => setTimeout(resolve));
            }
        }
        return sent;
    }"""
    with play_web("greedy", "--seed=c", "--no-teach") as (address, _):
        page.goto(address)
        next_choice(page)
        state = Visitor(address).state()
        page.route("**/state", lambda route: route.fulfill(json=state))
        for view in VIEWS:
            state["moves"] = [choice(view, move) for move in view.moves]
            state["steps"][-1]["offer"] = str(view.offer or "")
            page.reload()
            next_choice(page)
            assert page.evaluate(follow_each, state["moves"]) == list(map(str, view.moves))
        page.goto("about:blank")
        page.unroute("**/state")
