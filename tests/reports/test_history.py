from collections import Counter
from datetime import UTC, datetime

import pytest

from command import as_json, conquian, write_bot
from conquian_arena import ArenaError, match
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.reports.history import points_by_bot

pytestmark = pytest.mark.slow


def test_the_table_as_of_a_moment_is_the_one_that_stood_then(played, tmp_path):
    moments = [(datetime.now(UTC), played.table().to_dict())]
    played.submit(write_bot(tmp_path / "twin.py", top="X = 1"), update=True)
    moments.append((datetime.now(UTC), played.table().to_dict()))
    played.retire("passer", "random")
    played.run(jobs=1)
    moments.append((datetime.now(UTC), played.table().to_dict()))
    for moment, table in moments:
        assert played.table(as_of=moment).to_dict() == table
    assert as_json("table", "--as-of", moment.isoformat(), cwd=tmp_path) == table
    assert played.table(as_of="2020-01-01").bots == []


def test_a_resubmitted_bot_shows_its_last_standing_as_old(played, tmp_path):
    before = next(row for row in played.table().bots if row.name == "twin")
    played.submit(write_bot(tmp_path / "twin.py", top="X = 1"), update=True)
    [row] = [row for row in played.table().bots if row.name == "twin"]
    assert (row.rank, row.old.rank, row.old.version) == (None, before.rank, 1)
    assert "old" in conquian("table", cwd=tmp_path).stdout


def history(league):
    with LeagueFolder(league.folder) as folder:
        return points_by_bot(folder.store)


def test_the_history_moves_only_with_the_bot_and_ends_at_todays_table(empty, tmp_path):
    mine = write_bot(tmp_path / "mine.py")
    empty.submit(mine, "counter")
    empty.run(deals=10, jobs=1)
    empty.submit("random")
    empty.run(jobs=1)
    before, after = history(empty)["mine"]
    assert before.score == after.score and 0 < after.score < 1

    passer = write_bot(tmp_path / "weak.py", "if Move.PASS in view.moves: return Move.PASS")
    empty.submit(passer, name="mine")
    empty.run(jobs=1)
    empty.submit(mine, update=True)
    lines = history(empty)
    assert [point.version for point in lines["mine"]] == [1, 1, 2, 1]
    assert lines["mine"][2].score < lines["mine"][3].score == after.score
    ranks = {row.name: row.rank for row in empty.table().bots}
    assert {name: line[-1].rank for name, line in lines.items()} == ranks


def test_a_match_can_name_a_leagues_versions(played, tmp_path):
    passing = "if Move.PASS in view.moves: return Move.PASS"
    played.submit(write_bot(tmp_path / "weak.py", passing), name="twin")
    assert match("twin@1", "twin", league=played.folder, deals=20, jobs=1, seed=1).score > 0.6
    with pytest.raises(ArenaError, match="no version 3"):
        match("twin@3", "greedy", league=played.folder)


def test_a_timed_run_deepens_every_pairing_alike(empty):
    empty.submit("random", "greedy", "counter")
    empty.run(time="1m", deals=12, jobs=1)
    games = Counter(frozenset(game.bots) for game in empty.games().games)
    assert (list(games.values()), empty.deals) == ([24] * 3, 12)
    assert empty.run(time="200ms", jobs=1).games > 0
    assert not empty.verify().problems
