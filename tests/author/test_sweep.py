from collections import Counter
from contextlib import suppress
from functools import partial
from threading import Event

import numpy as np
import pytest

from command import as_json, conquian
from conquian import Bot
from conquian_arena import ArenaError, League, UsageError, match, sweep
from conquian_arena.author.sweep.race import Race
from conquian_bots.greedy import Greedy
from conquian_bots.random import Random

pytestmark = pytest.mark.slow


class Tuned(Bot):
    def __init__(self, greed=1, unused=0):
        self.greed = greed

    def choose(self, view):
        return max(view.moves, key=lambda move: self.greed * len(move.meld))


TUNED = """
from conquian import Bot

class Tuned(Bot):
    def __init__(self, greed=1):
        self.greed = greed

    def choose(self, view):
        return max(view.moves, key=lambda move: self.greed * len(move.meld))
"""
REMEMBERS = """
from conquian import Bot

SEEN = set()

class Remembers(Bot):
    def choose(self, view):
        if not hasattr(self, "began"):
            self.began = self.rng.random()  # equal only in the same seat of the same deal
            assert self.began not in SEEN
            SEEN.add(self.began)
        return self.rng.choice(view.moves)
"""


def raced(chances, games, rng):
    race = Race(len(chances), 2, games)
    stages = race.stages()
    stage, played = next(stages), 0
    with suppress(StopIteration):
        while True:
            shape = len(stage.variants), len(stage.deals)
            played += 2 * shape[0] * shape[1]
            stage = stages.send(rng.binomial(2, chances[stage.variants, None], shape) / 2)
    assert played <= games
    return race


def test_equal_variants_are_seldom_told_apart_and_the_fresh_score_is_not_flattered():
    rng = np.random.default_rng(1)
    races = [raced(np.full(8, 0.5), 4000, rng) for _ in range(1000)]
    assert np.mean([race.clear for race in races]) < 0.05
    assert np.mean([race.fresh[0].mean() for race in races]) == pytest.approx(0.5, abs=0.005)
    assert np.mean([race.scores[race.order[0]].mean() for race in races]) > 0.52


def test_it_finds_the_best_drops_the_rest_and_deals_them_all_alike():
    result = sweep(Tuned, set={"greed": np.array([-1, 1])}, against=[Random, Greedy], seed=1)
    assert (result.best, result.clear) == ({"greed": 1}, True)
    best, worst = result.variants
    assert worst.dropped and worst.behind > 0.2 and result.games < 8000 / 2
    assert result.score_low < result.score < result.score_high and result.fresh_deals == 200
    league = League.open(result.folder)
    deals = [Counter(g["deal"] for g in league.export(bot=row.name)) for row in (best, worst)]
    assert deals[0] == deals[1] and not league.verify().problems


def test_it_says_when_the_best_cannot_be_told_from_the_next():
    options = {"rules": "rummy", "players": 3, "max_rounds": 1, "games": 120}
    result = sweep(Tuned, set={"unused": [1, 2]}, against=Greedy, **options)
    assert not result.clear and "unused=1 cannot be told from unused=2" in result.verdict
    assert result.games == 120
    assert [row.score for row in result.variants] == [pytest.approx(1 / 3, abs=1e-5)] * 2


def test_it_stops_when_its_time_is_up():
    result = sweep(Tuned, set={"unused": [1, 2]}, against=Greedy, time="300ms")
    assert result.run.ending == "finished" and not result.clear


def test_it_resumes_and_no_process_sees_a_deal_twice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tuned.py").write_text(TUNED)
    (tmp_path / "remembers.py").write_text(REMEMBERS)
    stop = Event()
    asked = {"set": {"greed": [-1, 1]}, "against": "remembers.py", "games": 160, "out": "run"}
    watch = lambda progress: progress.done and stop.set()  # noqa: E731
    first = sweep("tuned.py", **asked, jobs=1, stop=stop, progress=watch)
    assert first.run.ending == "stopped" and first.score is None

    typed = "sweep", "tuned.py", "--set", "greed=-1,1", "--against", "remembers.py"
    typed += "--games", 160, "--out", "run"
    found = as_json(*typed, "--jobs", 1, cwd=tmp_path)
    assert (found["best"], found["games"]) == ({"greed": 1}, 160)
    assert League.open("run").games(forfeit=True).total == 0
    again = conquian(*typed, cwd=tmp_path)
    assert "Played 0 games" in again.stderr and "on 8 fresh deals" in again.stdout

    (tmp_path / "tuned.py").write_text(TUNED + "# edited")
    with pytest.raises(ArenaError, match=r"tuned\.py has changed since it began"):
        sweep("tuned.py", **asked)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"greed": [1, 1]}, "two variants or more"),
        ({"greed": 1}, "a list of values"),
        ({"a b": [1, 2]}, "cannot name a parameter"),
        (dict.fromkeys("abc", range(1000)), "1,000,000,000 variants"),
    ],
)
def test_bad_values_are_refused(values, words):
    with pytest.raises(UsageError, match=words):
        sweep(Tuned, set=values, against="greedy")


@pytest.mark.parametrize("players", [3, 4])
def test_the_sequential_test_decides_with_more_seats_and_every_game_is_counted(players):
    options = {"rules": "rummy", "players": players, "max_rounds": 1, "seed": 1, "sprt": True}
    shy = partial(Tuned, greed=-1)
    for bots, decision in (((Greedy, shy), "H1"), ((shy, Greedy), "H0")):
        result = match(*bots, elo1=100, **options)
        assert result.sprt.decision == decision
        assert result.games == result.run.games == players * result.sprt.deals
        assert f"a third bot won or forfeited {result.other_games} of them" in repr(result)


def test_a_sweep_of_forfeits_says_so(tmp_path):
    (tmp_path / "wayward.py").write_text(
        "from conquian import Bot\n"
        "class Wayward(Bot):\n"
        "    def __init__(self, greed=0): pass\n"
        "    def choose(self, view): return None\n"
    )
    result = sweep(tmp_path / "wayward.py", set={"greed": [0, 1]}, against="greedy", games=40)
    assert "forfeited" in result.verdict and "luck" not in result.verdict
