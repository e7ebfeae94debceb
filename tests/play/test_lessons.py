"""Each lesson comes when its rule first matters, and says something true of the cards."""

import random
import re

import pytest

from conquian import Cards, Move, Rules, State, position
from conquian_arena.play.game import HumanGame
from conquian_arena.play.lessons import Tutor
from conquian_arena.play.opponents import named_opponent
from conquian_arena.play.prompts import hint
from conquian_arena.play.rulebook import rulebook
from conquian_arena.play.teacher import FIRST_DEAL
from conquian_arena.records.bots import Limits
from conquian_arena.referee.replay import steps

RUMMY = Rules.rummy()
HAND = "Ac Kc 2d 3h 5h 6h 2s 4s Js Qs"
THEIRS = ["", "Jd Qd Kd"]


def taught(view):
    tutor = Tutor()
    tutor.opening(view.rules)
    return {lesson.title: lesson.text for lesson in tutor.lessons(view).values()}


def test_nothing_is_explained_before_it_comes_up():
    assert taught(position(HAND, "Kd")) == {}


@pytest.mark.parametrize(
    ("view", "title", "words"),
    [
        (position(HAND, "2c"), "A set", "[2c] [2d] [2s] is a set"),
        (position(HAND, "7h"), "A run", "[5h] [6h] [7h] is a run"),
        (position(HAND, "7s"), "The jack follows the seven", "[Js] comes straight after [7s]"),
        (position(HAND, "7d", tables=THEIRS, phase="passed"), "Forcing", "[7d] fits your opp"),
        (
            position("5c 5s", "6h", table="Ad 2d 3d 4d 7h Jh Qh Kh", phase="forced"),
            "Being forced",
            "You passed [6h]",
        ),
        (position("5c 5s", "6h", table="Ad 2d 3d 4d 7h Jh Qh Kh"), "A card that fits", "[6h] fits"),
        (position(HAND, "Kd", pile="7c"), "Dead cards", "Nobody took [7c]"),
        (position(HAND, "Ks", rules=RUMMY), "Taking from the pile", "two cards from your hand"),
        (
            position("As Kc 2d 3h 5h 6h 2c 4s 7c Qs", "Ks", rules=RUMMY),
            "A high ace",
            "[Qs] [Ks] [As]",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lesson_uses_the_cards_in_sight(view, title, words):
    assert words in taught(view)[title]


@pytest.mark.parametrize(
    ("rules", "lessons"),
    [(Rules.classic(), 13), (Rules.rummy(players=3, turnovers=1), 10)],
    ids=str,
)
def test_in_real_games_every_lesson_comes_up_and_none_shows_a_hidden_card(rules, lessons):
    rng, titles = random.Random(3), set()
    topics = {section.topic for section in rulebook(rules)}
    for _ in range(25):
        state, tutor, given = State.deal(rules, rng.sample(list(Cards.ALL), 40)), Tutor(), []
        while True:
            view = state.view(0)
            for lesson in tutor.lessons(view).values():
                assert not Cards(re.findall(r"\[(..)\]", lesson.text)) & view.unseen
                assert lesson.topic in topics
                given.append(lesson.title)
            if state.outcome:
                break
            state = state.play(rng.choice(state.moves))
        assert given[0] == "The goal" and len(set(given)) == len(given)
        titles.update(given)
    assert len(titles) == lessons, titles


class Beginner:
    """Melds all that they can, and discards anything, but tries passing and forcing when told."""

    def __init__(self, seed):
        self.tutor, self.rng = Tutor(), random.Random(seed)

    def choose(self, view):
        new = {lesson.title for lesson in self.tutor.lessons(view).values()}
        if "A card that fits" in new:
            return Move.PASS
        if "Forcing" in new:
            return Move.FORCE
        return max(view.moves, key=lambda move: (len(move.meld), self.rng.random()))


class FollowsHints:
    def choose(self, view):
        return hint(view).move


def first_games_lessons(person):
    with named_opponent(None, Limits(move_time=30), None) as teacher:
        game = HumanGame(Rules.classic(), 0, FIRST_DEAL).play(person, teacher)
    tutor = Tutor()
    for step in steps(game):
        tutor.lessons(step.state.view(0))
    return {key.removeprefix("classic: ") for key in tutor.given}


def test_the_first_game_meets_every_rule():
    every = first_games_lessons(FollowsHints())
    assert len(every) == 13
    endings = {"Ten down", "Your opponent has ten down", "The stock is running out"}
    for seed in range(8):
        assert every - first_games_lessons(Beginner(seed)) < endings


def test_a_hint_goes_out_when_it_can():
    view = position("Jc 2d", drawn="Jc", table="Jd Jh Js Ah 2h 3h 4h 5h 6h", rules=RUMMY)
    move, text = hint(view)
    assert str(move) == "meld Jc discard 2d"
    assert "would add [Jc] to make [Jc] [Jd] [Jh] [Js], discard [2d]." in text
