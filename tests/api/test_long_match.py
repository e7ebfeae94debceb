"""A long match can be watched, given a time, stopped and resumed."""

from threading import Event

import pytest

from conquian_arena import ArenaError, League, match

pytestmark = pytest.mark.slow

CLOSE = {"seed": 3, "sprt": True, "elo0": 0, "elo1": 25, "jobs": 1}


def test_a_test_shows_where_it_stands_as_it_goes():
    seen = []
    result = match(lambda view: view.moves[0], "greedy", sprt=True, progress=seen.append)
    tests = [progress.sprt for progress in seen]
    assert tests[0].deals == 0 and tests[0].score is None
    assert any(0 < test.deals < result.deals and test.decision is None for test in tests)
    assert tests[-1] == result.sprt
    assert result.sprt.score == result.score and len(result.sprt.counts) == 5


def test_a_test_that_was_capped_and_stopped_ends_as_an_unbroken_one(tmp_path):
    whole = match("random", "random", **CLOSE)
    capped = match("random", "random", deals=5, out=tmp_path, **CLOSE)
    assert (capped.sprt.decision, capped.sprt.deals) == (None, 5)

    stop = Event()

    def stop_early(progress):
        if progress.done:
            stop.set()

    stopped = match("random", "random", out=tmp_path, progress=stop_early, stop=stop, **CLOSE)
    assert stopped.run.ending == "stopped"
    resumed = match("random", "random", out=tmp_path, **CLOSE)
    assert resumed.sprt == whole.sprt and resumed.run.games == resumed.games - stopped.games
    again = match("random", "random", out=tmp_path, **CLOSE)
    assert (again.sprt, again.run.games) == (whole.sprt, 0)


def test_a_match_goes_on_only_if_it_is_the_same_one(tmp_path):
    bot, out = tmp_path / "mine.py", tmp_path / "out"
    bot.write_text(
        "from conquian import Bot\n"
        "class Mine(Bot):\n    def choose(self, view): return view.moves[0]\n"
    )
    match(bot, "greedy", deals=2, out=out, jobs=1)
    more = match(bot, "greedy", deals=5, out=out, jobs=1)
    assert (more.games, more.run.games) == (10, 6)
    with pytest.raises(ArenaError, match="a difference in the sequential test"):
        match(bot, "greedy", sprt=True, out=out)
    with pytest.raises(ArenaError, match="a difference in the bots"):
        match(bot, "random", out=out)
    bot.write_text(bot.read_text().replace("[0]", "[-1]"))
    with pytest.raises(ArenaError, match=r"mine\.py has changed"):
        match(bot, "greedy", out=out)
    assert League.open(out).games().total == 10


@pytest.mark.parametrize("test", [{}, {"sprt": True, "elo1": 0.001}])
def test_a_match_with_a_time_ends_by_it_or_at_its_cap(tmp_path, test):
    result = match(lambda view: view.moves[0], "greedy", time=0.3, out=tmp_path, **test)
    assert result.deals and result.run.ending == "finished"
    assert League.open(tmp_path).verify().problems == []
    capped = match(lambda view: view.moves[0], "greedy", time="1h", deals=3, **test)
    assert capped.deals == 3
