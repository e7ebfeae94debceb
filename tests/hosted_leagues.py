"""A hosted league on loopback, and its visitors."""

import subprocess
from contextlib import contextmanager
from queue import Queue
from threading import Event, Thread

import httpx

from command import COMMAND
from real_cluster import until

GREEDY = """from conquian import Bot
class Player(Bot):
    def choose(self, view):
        {}
        return max(view.moves, key=lambda move: len(move.meld))
"""


def bot(line="pass"):
    return GREEDY.format(line).encode()


def add_settings(league, *lines):
    with (league.folder / "league.toml").open("a") as file:
        print(*lines, sep="\n", file=file)


def tokens(league, *names, **options):
    return [each.token for each in league.invite(*names, add=True, **options).invitations]


@contextmanager
def hosting(league, **options):
    """In a thread of this process. Gives its address."""
    stop, ready = Event(), Queue()
    options = {"port": 0, "jobs": 1, "on_ready": ready.put, "stop": stop} | options
    thread = Thread(target=league.host, kwargs=options)
    thread.start()
    try:
        yield ready.get(timeout=60)
    finally:
        stop.set()
        thread.join()


@contextmanager
def host_command(folder, *options, before=(), **popen):
    """Gives the process, with its `address`. It is killed on leaving."""
    command = [*before, *COMMAND, "host", "--league", folder, "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **popen) as process:
        try:
            process.address = process.stdout.readline().strip()
            assert process.address
            yield process
        finally:
            process.kill()


class Visitor(httpx.Client):
    """A script, with a token; or else a browser on the league's own pages."""

    def __init__(self, address, token=None, **options):
        origin = str(httpx.URL(address).copy_with(path="/")).rstrip("/")
        headers = {"Authorization": f"Bearer {token}"} if token else {"Origin": origin}
        super().__init__(base_url=address, headers=headers, timeout=120, trust_env=False, **options)

    def sign_in(self, token):
        assert self.post("sign-in", data={"token": token}).status_code == 303
        return self

    def upload(self, data, name="mybot.py"):
        return self.post("api/submissions", files={"file": (name, data)})

    def verdict(self, id):
        def settled():
            found = self.get(f"api/submissions/{id}").json()
            return found["status"] != "waiting" and found

        return until(settled, 180)

    def enter(self, data, name="mybot.py"):
        response = self.upload(data, name)
        assert response.status_code == 202, response.text
        return self.verdict(response.json()["id"])

    def all_played(self, games):
        until(lambda: self.get("api/table").json()["games"] == games, 180)
