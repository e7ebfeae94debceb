"""Helpers for the tests of playing in a browser."""

import http.client
import json
import signal
import subprocess
from contextlib import closing, contextmanager
from threading import Thread
from urllib.parse import urlsplit

import uvicorn

from command import COMMAND
from conquian_arena.play.routes import PlayPages, play_endpoints
from conquian_arena.web import server
from conquian_arena.web.application import ErrorPages, web_application

SHELL = {"title": "Test", "stamp": None, "no_league": True}


@contextmanager
def play_web(*arguments, cwd=None):
    """Run `conquian play --web`, and give the game's address. Ctrl-C must end it cleanly."""
    command = [*COMMAND, "play", *arguments, "--web", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=cwd, **pipes) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), address + process.stdout.read()
            yield address, process
            process.send_signal(signal.SIGINT)
            process.printed = process.communicate(timeout=60)[0]
            assert process.returncode == 0, process.printed
        finally:
            process.kill()


@contextmanager
def mounted(room):
    """Serve a room from this process. A request's owner is its Owner header."""
    routes = play_endpoints(lambda request: PlayPages(room, request.headers["owner"], SHELL))
    config = uvicorn.Config(
        web_application(routes, ErrorPages(SHELL)), log_level="error", lifespan="off"
    )
    running = uvicorn.Server(config)
    with closing(room), server.listen("127.0.0.1", 0) as listener:
        thread = Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield server.address_of(listener)
        finally:
            running.should_exit = True
            thread.join()


class Visitor:
    """Plays over HTTP, as the page does. `received` is the text of every response."""

    def __init__(self, address, **headers):
        self.address, self.headers, self.received = urlsplit(address), headers, []
        self.game = self.address.path.removesuffix(".html")

    def send(self, path, body=None, **headers):
        """The status and the text. With a `body` it is a POST."""
        headers = {"Content-Type": "application/json"} | self.headers | headers
        data = json.dumps(body) if isinstance(body, dict) else body
        with closing(http.client.HTTPConnection(self.address.netloc, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, data, headers)
            response = connection.getresponse()
            self.received.append(response.read().decode())
            return response.status, self.received[-1]

    def ask(self, path, body=None, status=200):
        found, text = self.send(path, body)
        assert found == status, text
        return json.loads(text)

    def start(self, opponent, seat=0):
        self.go_to(self.ask("/play/games", {"opponent": opponent, "seat": seat}, 201))
        return self.state()

    def go_to(self, started):
        self.game = "/" + started["address"].removesuffix(".html")

    def state(self):
        """Once the bot has moved."""
        while (state := self.ask(f"{self.game}/state"))["stage"] == "waiting":
            pass
        return state

    def answer(self, state, move):
        return self.ask(f"{self.game}/answers", {"answers": state["answers"], "move": move})

    def play_out(self, choose=lambda moves: max(moves, key=lambda move: len(move["text"]))):
        while (state := self.state())["stage"] in ("choose", "round over"):
            self.answer(state, choose(state["moves"])["text"] if "moves" in state else "")
        return state


def last_step(state):
    return {key: value for step in state["steps"] for key, value in step.items()}


# In a browser

_STAGE = """() => {
    document.getElementById("skip")?.click();
    for (const animation of document.getAnimations()) animation.finish();
    const labels = [...document.querySelectorAll("#actions button")].map((b) => b.textContent);
    const stages = { "Got it": "lesson", "Next round": "round over", Hint: "choose" };
    const over = document.getElementById("afterwards")?.hidden === false;
    return over ? "over" : labels.map((label) => stages[label]).find(Boolean);
}"""


def button(page, name):
    return page.get_by_role("button", name=name)


def hand(page, seat=None):
    """Of `seat`, or else of the player."""
    place = ".place-0" if seat is None else f'.seat[data-seat="{seat}"]'
    cards = page.locator(f"{place} .hand [data-card]")
    return cards.evaluate_all("cards => cards.map((card) => card.dataset.card)")


def next_choice(page, lessons=None):
    """Skip to where the player is needed and the buttons work, and say what for.

    Lessons' titles go in `lessons`.
    """
    while (stage := page.wait_for_function(_STAGE).json_value()) == "lesson":
        assert lessons is not None, "No lesson was expected."
        lessons.append(page.inner_text("#note"))
        button(page, "Got it").click()
    return stage


def play_to_the_end(page, press, lessons=None):
    """Follow the coach's hints. `press` is given each button."""
    while (stage := next_choice(page, lessons)) != "over":
        if stage == "choose":
            press(button(page, "Hint"))
            page.wait_for_selector(".hint")
            next_choice(page)
        main = page.locator("#actions .main").element_handle()
        press(main)
        main.wait_for_element_state("hidden")
