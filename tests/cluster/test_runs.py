"""The command, on a cluster whose parts fail."""

import shutil
import signal
import stat

from command import conquian, exported, write_bot
from conquian_arena.league.folder import League
from conquian_arena.referee.dealing import tickets
from real_cluster import Relay, alive, make_league, stored, until

MARK = "these words are in one snapshot and nowhere else"


def test_a_cluster_that_loses_a_worker_plays_the_games_of_a_local_run(cluster, tmp_path):
    bot = tmp_path / "private-folder" / "marked.py"
    write_bot(bot, "time.sleep(0.002)", top=f"import time  # {MARK}")
    league = make_league(tmp_path / "league", bot, "random", deals=100)
    local = shutil.copytree(league, tmp_path / "local")
    cluster.scheduler()
    relay = Relay(cluster.address)
    cluster.callback(relay.close)

    runner = cluster.run(league, address=relay.address)
    runner.says("The cluster has no workers. Waiting")
    doomed = cluster.worker()
    until(lambda: stored(league))
    doomed.send_signal(signal.SIGSTOP)  # so the run cannot end before it is killed
    its_processes = doomed.offspring()
    before = stored(league)
    late = cluster.worker()
    until(lambda: stored(league) > before and late.offspring())
    doomed.kill()
    said = runner.ends(0)

    assert f"Worker {doomed.address} was lost" in said
    assert "Played 200 games" in said
    conquian("run", "--league", local, "--jobs", 1, cwd=tmp_path)
    games = exported("--league", league, cwd=tmp_path)
    assert len(games) == 200
    assert games == exported("--league", local, cwd=tmp_path)
    assert its_processes
    until(lambda: not alive(its_processes) and not late.offspring())

    with League(league) as opened:
        secret, lineup = opened.secret, opened.store.bots.entrants()
    sent = relay.sent
    assert any(tickets(secret, order, 0, [0])[0].key in sent for order in (lineup, lineup[::-1]))
    assert secret not in sent and secret.hex().encode() not in sent
    assert b"private-folder" not in sent and bytes(league) not in sent
    assert sent.count(MARK.encode()) == 2  # once for each worker
    (shelf,) = late.folder.rglob("conquian-snapshots")
    assert stat.S_IMODE(shelf.stat().st_mode) == 0o700

    cluster.run(league, "--deals", 102, address=relay.address).ends(0)
    assert stored(league) == 204
    assert relay.sent.count(MARK.encode()) == 2  # a later run finds it there


def test_a_run_that_is_cut_short_keeps_its_games_and_leaves_no_bot(cluster, tmp_path):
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
