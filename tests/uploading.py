"""Uploads as a host receives and judges them, but in this process and with no server."""

import io
from unittest.mock import patch

from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hand_ins import go_back
from conquian_arena.server.judging import judge
from conquian_arena.server.receiving import receive
from conquian_arena.workers.players import Players


def upload(league, name, text):
    """Returns the upload with its verdict."""
    with LeagueFolder(league.folder) as opened:
        sent = receive(
            opened, opened.register().find(name), io.BytesIO(text.encode()), "bot.py", "", ""
        )
        judge_waiting(league)
        return opened.store.uploads.get(sent.id)


def judge_waiting(league):
    # A host unpacks in a fork, which is unsafe in a process that has started gRPC.
    unforked = patch("conquian_arena.server.judging.under_limits", lambda work: work())
    with LeagueFolder(league.folder) as opened, unforked:
        for waiting in opened.store.uploads.with_status("waiting")[::-1]:
            judge(opened, Players(None, opened.folder, {}), waiting)


def choose_version(league, name, version):
    with LeagueFolder(league.folder, "public") as opened:
        go_back(opened, opened.register().find(name), version)
