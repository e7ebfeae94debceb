"""A fault of the machine is stored against no hand-in, and no entrant is told one of its paths."""

import errno
import io
import os
import re
import resource
import signal
import tarfile
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pytest

from conquian_arena import League
from conquian_arena.errors import MachineFault
from conquian_arena.intake.archives import list_members, open_zip, zip_members
from conquian_arena.intake.contents import Contents
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.server.receiving import receive
from conquian_arena.server.supervisor import Supervisor
from downloads import BOT, as_zip, saved

LARGE = BOT + "#" * 900_000


@pytest.fixture
def league(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return League.create("league", deals=1)


@contextmanager
def full_disk():
    """A limit on file size fails a write just as a full disk does, and needs no mount."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (800_000, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def as_tar(code):
    packed, member = io.BytesIO(), tarfile.TarInfo("bot.py")
    member.size = len(code)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(code.encode()))
    return packed.getvalue()


@pytest.mark.parametrize(
    "files",
    [{"ruizana_1_7_bot.py": LARGE}, {"ruizana_1_7_bot.tar.gz": as_tar(LARGE)}],
    ids=["its snapshot", "a temporary file"],
)
def test_a_full_disk_refuses_no_hand_in(league, files):
    week = saved(Path("week.zip"), files)
    with full_disk(), pytest.raises(MachineFault, match="too large"):
        league.collect(week, layout="canvas")
    assert [row.status for row in league.entrants().entrants] == ["missing"]
    assert [row.status for row in league.collect(week, layout="canvas").entrants] == ["new"]


def test_a_disk_that_cannot_be_read_is_no_damaged_zip():
    class Failing(io.BytesIO):
        def readinto(self, buffer):
            if contents.files:
                raise OSError(errno.EIO, os.strerror(errno.EIO))
            return super().readinto(buffer)

    contents = Contents(10**6, 9)
    archive = open_zip(Failing(as_zip({"bot.py": BOT, "more": os.urandom(50_000)})))
    list_members(archive, zip_members(archive), contents)
    with pytest.raises(OSError, match="Input/output"):
        contents.files["bot.py"].read()


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["auto", "none"])
def test_no_refusal_holds_a_path_of_the_machine(league, tmp_path, sandbox):
    starts = [
        "import no_such_package",
        "import pathlib; (pathlib.Path(__file__).parent / ('wei' + 'ghts')).read_text()",
        "import json; json.loads('')",
        "import numpy; numpy.zeros(2).reshape(3)",
        "from numpy import nothing",
        "from conquian import Nothing",
    ]
    files = {f"ruiz{chr(97 + n)}_{n}_7_bot.py": f"{top}\n{BOT}" for n, top in enumerate(starts)}
    rows = league.collect(saved(Path("week.zip"), files), sandbox=sandbox).entrants
    assert {row.status for row in rows} == {"refused"}
    assert [note for row in rows for note in row.notes if re.search(r"(?<![\w…])/\w", note)] == []


def test_an_upload_whose_judge_is_killed_waits_until_it_holds_up_a_later_one(league):
    league.add_entrants("Ann")
    supervisor = Supervisor(league.folder, "auto", [], Event())
    with LeagueFolder(league.folder) as opened:
        sending = opened, opened.register().find("Ann"), io.BytesIO(BOT.encode()), "bot.py", "", ""
        first = receive(*sending)
        for _ in range(10):
            supervisor._note_end(opened, first, -signal.SIGKILL)
        assert opened.store.uploads.get(first.id).status == "waiting"
        second = receive(*sending)
        supervisor._note_end(opened, first, -signal.SIGKILL)
        assert [upload.id for upload in opened.store.uploads.queue(0)] == [second.id]
        assert "no verdict on your bot" in opened.store.uploads.get(first.id).notes[0]
