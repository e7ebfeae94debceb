"""Estimates of the time left, on a clock that the tests set; and finals with a slow bot."""

import pytest

from conquian_arena import League
from conquian_arena.finals import playing
from conquian_arena.records import countdown
from conquian_arena.records.runs import counter


def estimates(monkeypatch, seconds_by_item):
    """For each item, the estimate that was given after it, and the time that was truly left."""
    now, seen = 0.0, []
    monkeypatch.setattr(countdown, "monotonic", lambda: now)
    tell = counter(len(seconds_by_item), seen.append)
    pairs = []
    for done, seconds in enumerate(seconds_by_item, 1):
        now += seconds
        tell(done)
        if seen[-1].seconds_left is not None:
            pairs.append((seen[-1].seconds_left, sum(seconds_by_item) - now))
    return pairs


@pytest.mark.parametrize(
    "seconds_by_item",
    [
        [0.4] + [0.01] * 900,  # the first item alone would foretell six minutes
        [3.0] + [0.02] * 900,
        [0.2] * 10 + [0.02] * 900,
        [4.0] * 50,
    ],
)
def test_a_slow_beginning_does_not_pass_for_the_pace(monkeypatch, seconds_by_item):
    pairs = estimates(monkeypatch, seconds_by_item)
    assert len(pairs) > len(seconds_by_item) / 4
    assert all(told == pytest.approx(true, rel=0.5, abs=0.01) for told, true in pairs)


def test_a_job_whose_pace_never_settles_still_gets_an_estimate(monkeypatch):
    assert estimates(monkeypatch, [10 / item for item in range(1, 500)])


BOT = """
import time
from conquian import Bot

class Mine(Bot):
    def choose(self, view):
        end = time.process_time() + {seconds}
        while time.process_time() < end:
            pass
        return view.moves[0]
"""


@pytest.mark.slow
def test_quick_finalists_do_not_wait_and_the_default_budget_has_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(playing, "_USUAL_TIME", 5.0)
    league = League.create(tmp_path / "league", seed=1)
    for name, seconds in (("slow", 0.1), ("first", 0)):
        (tmp_path / f"{name}.py").write_text(BOT.format(seconds=seconds))
    league.submit(tmp_path / "slow.py", tmp_path / "first.py", "greedy")
    final = league.final()
    deals = {place.name: place.deals for place in final.places}
    assert final.finished and deals["slow"] < 20 <= deals["first"]
    assert league.verify().problems == []
    assert league.final().run.games == 0
    assert league.final(time=6).run.games > 0
