"""`time_left` belongs to the decision in hand, whoever makes the call."""

import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from conquian import Bot, play, position

VIEW = position("5h 6h Ac 2c 7c 4d Jd 3s Qs Ks", "7h")


@pytest.fixture(autouse=True)
def _each_reading_takes_an_eighth(monkeypatch):
    readings = iter(range(10**6))
    monkeypatch.setattr(time, "process_time", lambda: next(readings) / 8)


class Thinker(Bot):
    def choose(self, view):
        self.steps = 0
        while self.time_left > 0:
            self.steps += 1
        return view.moves[0]


class Consulter(Bot):
    def __init__(self):
        self.adviser, self.steps = Thinker(), set()

    def choose(self, view):
        move = self.adviser.choose(view)
        self.steps.add(self.adviser.steps)
        assert self.time_left == 0
        return move


def test_each_decision_by_hand_gets_its_time_even_after_a_game():
    bot = Thinker()
    play(bot, Thinker, seed=1, move_time=0.25)
    for _ in range(3):
        bot.choose(VIEW)
        assert bot.steps == 8
    assert pickle.loads(pickle.dumps(bot)).steps == 8


def test_a_bot_that_is_consulted_shares_the_clock():
    seated, by_hand = Consulter(), Consulter()
    play(seated, Thinker, seed=1, move_time=0.5)
    by_hand.choose(VIEW)
    by_hand.choose(VIEW)
    assert (seated.steps, by_hand.steps) == ({3}, {8})


def test_a_thread_sees_the_clock_of_its_decision():
    class Threaded(Bot):
        def choose(self, view):
            with ThreadPoolExecutor(1) as pool:
                seen.add(pool.submit(lambda: self.time_left).result())
            return view.moves[0]

    seen = set()
    play(Threaded, Thinker, seed=1, move_time=0.5)
    assert seen == {0.375}
