"""Helpers for the website's tests."""

import http.client
import random
import signal
import subprocess
from contextlib import contextmanager
from html.parser import HTMLParser
from itertools import combinations
from urllib.parse import urlsplit

from command import COMMAND
from conquian import Rules
from conquian_arena import League
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Program
from staged_leagues import bot_of, play_deal, store_deals

ODD_NAME = "../</script><img src=x onerror=alert(1)>\"'&{0}[7h]"
ODD_MESSAGE = "</samp><script>alert(2)</script>\u202e{{7*7}}"
PRIVATE_PRINT, PRIVATE_SOURCE = "printed-in-private", "commented-in-private"
CLASS = [f"student_bot_{number:02}" for number in range(1, 8)]
CLASS += ["group_twelve_final_version_a", "group_twelve_final_version_b"]
THREE = [*CLASS[-2:], "flaky"]

# Steps through a replay, and lists what is off the screen or hidden under something else.
REPLAY_FAULTS = """(every) => {
  const faults = new Set(), scrub = document.getElementById("scrub");
  for (let move = Number(scrub.max); move >= 0; move -= every) {
    scrub.value = move;
    scrub.dispatchEvent(new Event("input"));
    for (const part of document.querySelectorAll("#table, .plate, #caption, .controls > *")) {
      const { top, left, bottom, right } = part.getBoundingClientRect();
      if (top < 0 || left < 0 || bottom > innerHeight + 0.5 || right > innerWidth + 0.5)
        faults.add(`${part.id || part.className} is off the screen`);
    }
    for (const card of document.querySelectorAll(".seat [data-card]")) {
      for (const sign of card.querySelectorAll("text, text + path")) {
        const { top, left, bottom, right, height } = sign.getBoundingClientRect();
        const corners = [[left + 1, top + height / 2], [right - 1, bottom - 1]];
        if (!corners.every((at) => card.contains(document.elementFromPoint(...at))))
          faults.add(`${card.dataset.card} is covered`);
      }
      if (card.offsetWidth < 36) faults.add("a card is too small");
    }
  }
  return [...faults];
}"""


def build(league, out, sample=1):
    return League.open(league).site(out, sample=sample)


@contextmanager
def serving(league, *options):
    """Run `conquian serve`, give its address, and check that Ctrl-C ends it cleanly."""
    command = [*COMMAND, "serve", "--league", league, "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as p:
        try:
            address = p.stdout.readline().strip()
            assert address, p.stderr.read()
            get(address)  # returns once it answers
            yield address
            p.send_signal(signal.SIGINT)
            _, errors = p.communicate(timeout=60)
            assert (p.returncode, "Traceback" in errors) == (0, False), errors
        finally:
            p.kill()


def get(address, path="/", method="GET", **headers):
    """The status and text of a response. `path` is sent as it is written."""
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")
    finally:
        connection.close()


def staged_class(folder, names, deals):
    """A league of close bots, whose pairings draw on a few deals that were really played."""
    rules, rng = Rules.classic(), random.Random(0)
    played = [play_deal(rules, [bot_of(care=0.5)] * 2, rng) for _ in range(40)]
    with LeagueFolder.create(folder, Settings(rules, deals)) as league:
        versions = [league.store.bots.add(name, name, Program(name), "") for name in names]
        with league.store.database.transaction(write=True):
            for pair in combinations(versions, 2):
                store_deals(league, pair, rng.sample(played, deals), rng)
    return folder


class Parsed(HTMLParser):
    """A page's text, and the addresses that it refers to."""

    def __init__(self, html):
        super().__init__()
        self.links, self.text = [], ""
        self.feed(html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.links += [value for key, value in attributes if key in ("href", "src")]

    def handle_data(self, data):
        self.text += data

    @property
    def games(self):
        """The ids of the replays that it lists."""
        return [link[-21:-5] for link in self.links if "games/" in link and "#" not in link]
