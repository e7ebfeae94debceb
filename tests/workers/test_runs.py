"""The command, on a cluster whose parts fail."""

import shutil
import signal
import stat

import pytest

from command import conquian, exported, write_bot
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.referee.dealing import deal_names
from conquian_arena.referee.dealing import deals as dealt
from real_cluster import Relay, alive, make_league, stored, until

pytestmark = pytest.mark.slow

MARK = "these words are in one snapshot and nowhere else"


def test_a_cluster_that_loses_a_worker_plays_the_games_of_a_local_run(cluster, tmp_path):
    bot = tmp_path / "private-folder" / "marked.py"
    write_bot(bot, "time.sleep(0.003)", top=f"import time  # {MARK}")
    league = make_league(tmp_path / "league", bot, "random", deals=40)
    local = shutil.copytree(league, tmp_path / "local")
    relay = Relay(cluster.address)
    cluster.callback(relay.close)

    runner = cluster.run(league, address=relay.address)
    runner.says("The cluster has no workers. Waiting")
    doomed = cluster.worker()
    until(lambda: stored(league))
    its_processes = doomed.offspring()
    doomed.kill()
    runner.says(f"Worker {doomed.address} was lost")
    assert stored(league) < 80
    late = cluster.worker()
    said = runner.ends(0)

    assert "Played 80 games" in said
    conquian("run", "--league", local, "--jobs", 1, cwd=tmp_path)
    games = exported("--league", league, cwd=tmp_path)
    assert len(games) == 80
    assert games == exported("--league", local, cwd=tmp_path)
    assert its_processes
    until(lambda: not alive(its_processes) and not late.offspring())

    with LeagueFolder(league) as opened:
        secret, lineup = opened.secret, opened.store.bots.all()
    sent = relay.sent
    assert any(
        dealt(secret, deal_names(order), 0, [0])[0].key in sent for order in (lineup, lineup[::-1])
    )
    assert secret not in sent and secret.hex().encode() not in sent
    assert b"private-folder" not in sent and bytes(league) not in sent
    assert sent.count(MARK.encode()) == 2  # once for each worker
    (snapshots,) = late.folder.rglob("conquian-snapshots")
    assert stat.S_IMODE(snapshots.stat().st_mode) == 0o700

    cluster.run(league, "--deals", 41, address=relay.address).ends(0)
    assert stored(league) == 82
    assert relay.sent.count(MARK.encode()) == 2  # a later run finds it there


def test_a_run_that_is_cut_short_keeps_its_games_and_leaves_no_bot(own_cluster, tmp_path):
    cluster = own_cluster
    bot = write_bot(tmp_path / "dawdler.py", "time.sleep(0.01)", top="import time")
    league = make_league(tmp_path / "league", bot, "random", deals=100_000)
    scheduler = cluster.scheduler()
    worker = cluster.worker()

    runner = cluster.run(league)
    until(lambda: stored(league))
    assert worker.offspring()
    runner.send_signal(signal.SIGINT)
    assert "Stopped. The finished games are kept." in runner.ends(130)
    until(lambda: not worker.offspring())
    kept = stored(league)

    runner = cluster.run(league)
    until(worker.offspring)
    runner.kill()
    until(lambda: not worker.offspring())

    runner = cluster.run(league)
    playing = until(worker.offspring)
    scheduler.kill()
    assert f"The Dask scheduler at {cluster.address} has stopped answering" in runner.ends(1)
    until(lambda: not alive(playing))
    games = exported("--league", league, cwd=tmp_path)
    assert len(games) >= kept
    assert not any(game["forfeit"] for game in games)
