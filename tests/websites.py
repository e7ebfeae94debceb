"""Helpers for the website's tests."""

import http.client
import signal
import subprocess
from contextlib import contextmanager
from html.parser import HTMLParser
from urllib.parse import urlsplit

from command import COMMAND

ODD_NAME = "../</script><img src=x onerror=alert(1)>\"'&{0}[7h]"
ODD_MESSAGE = "</samp><script>alert(2)</script>\u202e{{7*7}}"
PRIVATE_PRINT, PRIVATE_SOURCE = "printed-in-private", "commented-in-private"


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
