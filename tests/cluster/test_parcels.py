import os
import stat

import pytest

from conquian_arena.errors import ArenaError
from conquian_arena.hosting.cluster.parcels import Item, Shelf
from conquian_arena.league.intake import digest_of, snapshots
from conquian_arena.league.intake.contents import File
from conquian_arena.records.bots import Program

CONTENT = {"run": b"#!/bin/sh\n", "data/deep/.niño.bin": bytes(range(256)), "empty": b""}


@pytest.fixture
def home(tmp_path):
    return Shelf(tmp_path / "league", digest_of)


@pytest.fixture
def away(tmp_path):
    (tmp_path / "worker").mkdir()
    return Shelf(tmp_path / "worker", digest_of)


@pytest.fixture
def program(home):
    files = {path: File(len(data), lambda data=data: [data]) for path, data in CONTENT.items()}
    return snapshots.store(files, home.folder, "", ("./run",))


def listing(folder):
    return {
        path.relative_to(folder): (
            stat.S_IMODE(path.stat().st_mode),
            path.is_file() and path.read_bytes(),
        )
        for path in folder.rglob("*")
    }


def test_a_snapshot_arrives_with_its_files_and_modes_whatever_the_umask(home, away, program):
    assert not away.holds(program)
    before = os.umask(0o077)
    try:
        away.unpack(program, home.pack(program))
    finally:
        os.umask(before)
    assert away.holds(program)
    assert listing(away.folder) == listing(home.folder)


def test_a_damaged_copy_is_noticed_and_replaced(home, away, program):
    away.unpack(program, home.pack(program))
    (away.folder / program.digest / "planted.py").touch()
    assert not away.holds(program)
    away.unpack(program, home.pack(program))
    assert listing(away.folder) == listing(home.folder)


def test_a_damaged_original_is_not_sent(home, program):
    (home.folder / program.digest / "empty").write_text("changed")
    with pytest.raises(ArenaError, match="Submit the bot again"):
        home.pack(program)


@pytest.mark.parametrize(
    ("path", "why"),
    [
        ("empty", "does not match its hash"),
        ("extra", "does not match its hash"),
        ("run/inside", "cannot write"),
        ("../../outside", "not allowed"),
        ("{tmp}/outside", "not allowed"),
        ("data//x", "not allowed"),
        ("nul\0", "not allowed"),
    ],
)
def test_a_wrong_parcel_leaves_nothing(home, away, program, tmp_path, path, why):
    parcel = home.pack(program) | {path.format(tmp=tmp_path): Item(b"wrong", False)}
    before = listing(tmp_path)
    with pytest.raises(ArenaError, match=why):
        away.unpack(program, parcel)
    assert listing(tmp_path) == before


def test_a_digest_cannot_name_another_folder(away):
    with pytest.raises(ArenaError, match="is not a snapshot's hash"):
        away.unpack(Program("../league"), {})
