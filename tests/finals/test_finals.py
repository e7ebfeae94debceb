import shutil
import sqlite3
import subprocess
from contextlib import closing
from threading import Event

import pytest

from command import COMMAND, as_json, conquian, write_bot
from conquian_arena import ArenaError, League
from conquian_arena.finals.report import all_finals
from conquian_arena.league.folder import LeagueFolder
from real_cluster import Cluster, stored, until

pytestmark = pytest.mark.slow


def without_time(final):
    return final.to_dict() | {"began": None}


def test_a_round_robin_finds_a_clear_winner_on_fresh_deals_and_leaves_the_table(played, tmp_path):
    before = played.table().to_dict()
    final = played.final("passer", "random", "counter", jobs=1)
    assert (final.winner, final.clear) == ("counter", True)
    assert [bot.name for bot in final.finalists] == ["counter", "passer", "random"]
    assert played.table().to_dict() == before
    old, new = ({game["deal"] for game in each.export()} for each in (played, League(final.folder)))
    assert new and old.isdisjoint(new)
    assert played.replay(final.places[1].replay).id == final.places[1].replay

    # Asking again draws no new cards.
    again = as_json("final", "counter", "passer", "random", cwd=tmp_path)
    assert again == final.to_dict()
    assert (
        "counter wins: it has clearly beaten"
        in conquian("final", "counter", "passer", "random", cwd=tmp_path).stdout
    )

    assert not played.verify().problems
    with closing(sqlite3.connect(final.folder / "league.db")) as sql, sql:
        sql.execute("UPDATE facts SET value = json_set(value, '$.winner', 1) WHERE key = 'final'")
    assert "not the one that its games give" in conquian("verify", cwd=tmp_path, status=1).stdout


def test_equal_bots_spend_the_budget_and_have_no_clear_winner(played):
    final = played.final("greedy", "twin", games=200, jobs=1)
    assert (final.clear, final.games) == (False, 200)
    assert "is ahead, but not clearly" in final.verdict


@pytest.mark.parametrize("knockout", [False, True])
def test_a_win_by_forfeits_is_not_called_clear_play(empty, tmp_path, knockout):
    empty.submit(
        "greedy", write_bot(tmp_path / "faulty.py", "assert view.seat == 0 and view.stock_size > 1")
    )
    final = empty.final("greedy", "faulty", knockout=knockout, jobs=1)
    assert final.winner == "greedy"
    assert final.verdict.startswith("greedy came first. faulty forfeited ")
    assert final.verdict.endswith("before you compare them.")


def test_the_leaders_qualify_and_a_close_cut_is_said(played):
    final = played.final(top=2, games=40, jobs=1)
    assert [bot.name for bot in final.finalists] == [row.name for row in played.table().bots[:2]]
    assert played.table().bots[2].name in final.close_call
    final = played.final(no_examples=True, games=40, jobs=1)
    assert ([bot.name for bot in final.finalists], final.close_call) == (["twin", "passer"], None)


def stopped():
    stop = Event()
    stop.set()
    return stop


def test_the_same_versions_get_one_final_of_each_kind_until_it_is_dealt_again(played, tmp_path):
    names = [row.name for row in played.table().bots[:2]]
    first = played.final(top=2, games=20, jobs=1)
    knockout = played.final(top=2, knockout=True, deals=2, jobs=1)
    assert (knockout.number, knockout.replay_of) == (2, None)
    for found in (played.final(top=2), played.final(*names[::-1], games=4)):
        assert (found.to_dict(), found.run.games) == (first.to_dict(), 0)
    assert played.final(top=2, knockout=True, deals=3).to_dict() == knockout.to_dict()

    assert not played.final(top=2, games=20, again=True, stop=stopped()).finished
    replay = played.final(*names, games=20, again=True, jobs=1)
    assert (replay.number, replay.replay_of, replay.finished) == (3, 1, True)
    old, new = ({game["deal"] for game in League(f.folder).export()} for f in (first, replay))
    assert old.isdisjoint(new)
    shown = conquian("final", "--top", 2, cwd=tmp_path)
    assert "a replay of final 1" in shown.stdout and "--again" in shown.stderr


def test_a_swap_of_seeds_deals_no_new_final(empty):
    empty.submit("random", "counter")
    first = empty.final("random", "counter", knockout=True, jobs=1)
    empty.run(deals=20, jobs=1)
    assert first.finalists[0].name != empty.table().bots[0].name
    assert empty.final(knockout=True).to_dict() == first.to_dict()


def test_a_larger_budget_goes_on_with_the_same_final(played):
    short = played.final("greedy", "twin", games=20, jobs=1)
    longer = played.final("greedy", "twin", games=40, jobs=1)
    assert (longer.number, longer.games, longer.run.games) == (short.number, 40, 20)


@pytest.fixture
def course(played):
    """Ann's bot is far stronger than Bob's."""
    played.add_entrants("Ann", "Bob")
    played.edit_entrant("Ann", bot="twin", alias="strong")
    played.edit_entrant("Bob", bot="passer", alias="weak")
    return played


@pytest.mark.parametrize("kind", [{"games": 40}, {"knockout": True, "deals": 10}], ids=str)
def test_a_disqualified_entrant_wins_no_final(course, kind):
    course.final(**kind, stop=stopped())
    course.disqualify("Ann")
    course.final(**kind, stop=stopped())
    course.reinstate("Ann")
    assert course.final(**kind, jobs=1).winner == "strong"

    course.final(**kind, again=True, stop=stopped())
    course.disqualify("Ann")
    assert course.final(**kind, jobs=1).winner == "weak"
    with LeagueFolder(course.folder, "public") as folder:
        voided = all_finals(folder)[0]
    assert (voided.winner, voided.clear) == (None, False)
    assert voided.verdict == "This final has no winner: strong came first, but is disqualified."
    assert not course.verify().problems


def test_among_entrants_an_example_qualifies_only_when_named(course):
    unnamed, named = course.final(stop=stopped()), course.final("Ann", "counter", stop=stopped())
    assert [bot.name for bot in unnamed.finalists] == ["strong", "weak"]
    assert [bot.name for bot in named.finalists] == ["counter", "strong"]


def test_a_knockout_has_byes_and_a_third_place(played, tmp_path):
    final = played.final(knockout=True, deals=10, jobs=1)
    rounds = [tie.round for tie in final.ties]
    assert rounds == ["Quarter-finals"] * 4 + ["Semi-finals"] * 2 + ["Third place", "Final"]
    assert [tie.settled_by == "bye" for tie in final.ties[:4]] == [True, False, True, True]
    *_, one, other, third, last = final.ties
    assert {last.first, last.second} == {one.winner, other.winner}
    assert (final.winner, final.third) == (last.winner, third.winner)
    assert final.games == sum(2 * tie.deals for tie in final.ties)
    assert not played.verify().problems
    drawn = conquian("final", "--knockout", "--deals", 10, cwd=tmp_path).stdout
    assert "Semi-finals" in drawn and "the better seed goes through" in " ".join(drawn.split())


@pytest.mark.parametrize("players", [3, 4])
def test_a_round_robin_seats_three_or_four(tmp_path, players):
    league = League.create(
        tmp_path / "league", rules="rummy", players=players, max_rounds=1, move_time=30, seed=1
    )
    league.submit(*["random", "greedy", "counter", "champion"][:players])
    final = league.final(games=30 * players, jobs=1)
    assert 0 < final.games <= 30 * players
    assert final.winner != "random"
    assert not league.verify().problems
    with pytest.raises(ArenaError, match="ties are for two bots"):
        league.final(knockout=True)


def test_a_killed_final_resumes_and_a_cluster_plays_the_same_one(played, tmp_path):
    copies = [League(shutil.copytree(played.folder, tmp_path / name)) for name in "ab"]
    options = {"top": 3, "games": 3000}
    whole = copies[0].final(**options, jobs=1)

    command = [*COMMAND, "final", "--top=3", "--games=3000", "--jobs=1"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        folder = played.folder / "finals/1"
        until(lambda: folder.exists() and stored(folder))
        process.kill()
    resumed = played.final(**options, jobs=1)
    assert 0 < resumed.run.games < whole.games
    assert without_time(resumed) == without_time(whole)

    with Cluster(tmp_path) as cluster:
        cluster.scheduler()
        cluster.worker()
        remote = copies[1].final(**options, scheduler=cluster.address)
    assert without_time(remote) == without_time(whole)
