"""Submissions that race or are killed, damaged databases, and leagues on a network folder."""

import shutil
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from types import SimpleNamespace

import psutil
import pytest

from command import COMMAND, write_bot
from conquian_arena import ArenaError, League, Refused
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.store import one_host


def snapshots(league):
    return sorted(path.name for path in (league.folder / "bots").iterdir())


def at_once(league, *submissions):
    """The status of each (path, name), submitted from a thread of its own."""

    def submit(path, name):
        try:
            return league.submit(path, name=name).entries[0].status
        except Refused:
            return "refused"

    with ThreadPoolExecutor(len(submissions)) as threads:
        return list(threads.map(submit, *zip(*submissions)))


def test_of_two_bots_that_race_for_a_name_one_is_refused(tmp_path):
    league = League.create(tmp_path / "league")
    paths = [write_bot(tmp_path / who / "ann.py", f"{who} = 1") for who in "ab"]
    assert sorted(at_once(league, *[(path, None) for path in paths])) == ["accepted", "refused"]
    assert [bot["digest"] for bot in league.bots().rows()] == snapshots(league)


def test_a_refusal_spares_the_snapshot_that_another_submit_is_trying(tmp_path):
    league = League.create(tmp_path / "league")
    league.submit(lambda view: view.moves[0], name="ann")
    path = write_bot(tmp_path / "ann.py")
    assert at_once(league, (path, "bob"), (path, None)) == ["accepted", "refused"]
    assert league.verify().problems == []


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
def test_a_killed_submit_leaves_nothing_for_good(how, tmp_path):
    league = League.create(tmp_path / "league")
    write_bot(tmp_path / "slow.py", top="import time; time.sleep(9)")
    with subprocess.Popen([*COMMAND, "submit", "slow.py"], cwd=tmp_path) as submit:
        while not snapshots(league):
            assert submit.poll() is None
            time.sleep(0.01)
        submit.send_signal(how)
    if how == signal.SIGKILL:
        (league.folder / "bots" / ".incoming-abc").mkdir()
        league.submit(lambda view: view.moves[0])
    assert snapshots(league) == []


@pytest.mark.parametrize("loading", ["click", "numpy"])
def test_ctrl_c_while_the_command_loads_is_no_traceback(loading, tmp_path):
    """A module that takes the place of a library sends the signal, and fails as a C module does."""
    (tmp_path / f"{loading}.py").write_text(
        "import signal\ntry: signal.raise_signal(signal.SIGINT)\n"
        "except KeyboardInterrupt: raise ImportError('interrupted')"
    )
    env = {"PYTHONPATH": str(tmp_path), "HOME": str(tmp_path)}
    done = subprocess.run([*COMMAND, "table"], cwd=tmp_path, env=env, capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    home = tmp_path_factory.mktemp("played")
    league = League.create(home / "league", deals=2, seed=1)
    league.submit(write_bot(home / "talker.py", "print('hello')"), "random")
    league.run(jobs=1)
    return league.folder


def damaged(played, tmp_path, statement):
    shutil.rmtree(tmp_path / "copy", ignore_errors=True)
    folder = shutil.copytree(played, tmp_path / "copy")
    database = sqlite3.connect(folder / "league.db")
    with closing(database), database, suppress(sqlite3.IntegrityError):  # an id takes only numbers
        database.execute(statement)
    return League.open(folder)


@pytest.mark.parametrize(
    ("statement", "says"),
    [
        ("UPDATE facts SET value = '{' WHERE key = 'rules'", "the fact rules is not the JSON"),
        ("UPDATE versions SET command = '7' WHERE id = 2", "the command of version 2"),
        ("UPDATE logs SET log = 'oops'", "a log of game "),
        ("DELETE FROM versions WHERE id = 2", "version 1 of random does not exist"),
        ("UPDATE lineups SET bots = '1 9'", "lineup 1 is not 2 versions that exist: '1 9'"),
        ("UPDATE games SET lineup = 7 WHERE row = 1", "row 1 of games refers to a row of lineups"),
        ("UPDATE deal_tallies SET lineup = 7", "deal_tallies refers to lineup 7"),
        ("UPDATE game_tallies SET verdict = 'z' || verdict", "game_tallies holds an impossible"),
    ],
)
def test_verify_names_the_damage(statement, says, played, tmp_path):
    assert says in " ".join(damaged(played, tmp_path, statement).verify().problems)


def test_a_submit_to_a_damaged_league_deletes_no_snapshot(played, tmp_path):
    league = damaged(played, tmp_path, "DELETE FROM versions WHERE id = 2")
    with pytest.raises(Refused):
        league.submit("missing.py")
    assert len(snapshots(league)) == 2


@pytest.mark.slow
def test_no_damage_to_any_column_gives_a_traceback(played, tmp_path):
    with closing(sqlite3.connect(played / "league.db")) as database:
        columns = database.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table'"
        ).fetchall()
    statements = [f"DELETE FROM {table}" for table in dict(columns)]
    for table, column in columns:
        statements += [f"UPDATE OR IGNORE {table} SET {column} = {v}" for v in ("'{'", "-9")]
    refusals = 0
    for statement in statements:
        league = damaged(played, tmp_path, statement)
        for read in (
            lambda league: league.table(bot="random").to_dict(),
            lambda league: league.games(bot="talker", lost_both=True).to_dict(),
            lambda league: list(league.export(details=True)),
            lambda league: league.verify(),
        ):
            try:
                read(league)
            except ArenaError:
                refusals += 1
            except Exception as error:
                error.add_note(statement)
                raise
    assert refusals > 50


@pytest.mark.parametrize(("file_system", "guarded"), [("nfs4", True), ("ext4", False)])
def test_a_league_on_a_network_folder_is_open_on_one_machine_at_a_time(
    file_system, guarded, tmp_path, monkeypatch
):
    mounts = [("/", "nfs"), (str(tmp_path), file_system)]
    mounts = [SimpleNamespace(mountpoint=at, fstype=kind, opts="rw") for at, kind in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    league, refusal = League.create(tmp_path / "league"), ""
    monkeypatch.setattr(one_host.socket, "gethostname", lambda: "lab-1")
    with LeagueFolder(league.folder):
        assert league.table().games == 0
        monkeypatch.setattr(one_host.socket, "gethostname", lambda: "lab-2")
        try:
            league.table()
        except ArenaError as error:
            refusal = str(error)
    assert ("is in use on the machine lab-1" in refusal) == guarded
    assert league.table().games == 0
