"""Each habit of `rummy`, in a position that shows it."""

import pytest

from coached_games import recorded
from conquian import Move, Rules, position
from conquian_arena.coach import Habit, Kind, review_game
from conquian_arena.coach.diagnosis import diagnose
from conquian_arena.coach.habits import habits
from conquian_arena.coach.judge import judge
from conquian_bots.champion import Champion
from conquian_bots.greedy import Greedy

RUMMY = Rules.rummy()
TABLE = "Ac 2c 3c 4c"
DRAWN = position("5h 6h 7h 2d 2s Ks", drawn="Jd", table=TABLE, rules=RUMMY)
OFFERED = position("5h 6h 2d 2s Jd Ks", "7h", table=TABLE, rules=RUMMY)
NEARLY_OUT = position("5h 6h Ks", "7h", table=f"{TABLE} Qd Qh Qs", rules=RUMMY)
LOOSE = position("5h 6h 2d 4s Qh Ks", drawn="Jd", table=TABLE, rules=RUMMY)
KNOWN_STOCK = position(
    "5h 6h 2d 4s Qh Ks", drawn="Jd", table=TABLE, stock="Ah 2h As 2s", rules=RUMMY
)
KNOWN_PAIR = position(
    "5h 6h 2d 4s Qh Ks", drawn="Jd", table=TABLE, known=["", "4d 4h"], rules=RUMMY
)


@pytest.mark.parametrize(
    ("view", "played", "better", "kind", "habit"),
    [
        (NEARLY_OUT, "draw", "meld 5h 6h 7h discard Ks", Kind.TAKE, Habit.DRAWS_ON),
        (OFFERED, "draw", "meld 5h 6h 7h discard Ks", Kind.TAKE, Habit.DRAWS),
        (OFFERED, "meld 5h 6h 7h discard Ks", "draw", Kind.TAKE, Habit.TAKES_OVER_DRAW),
        (DRAWN, "discard Ks", "meld 5h 6h 7h discard Ks", Kind.MELD, Habit.HOLDS_MELD),
        (DRAWN, "meld 5h 6h 7h discard Ks", "discard Ks", Kind.MELD, Habit.MELDS_SOON),
        (LOOSE, "discard 5h", "discard Ks", Kind.DISCARD, Habit.THROWS_USEFUL),
        (LOOSE, "discard 2d", "discard Ks", Kind.DISCARD, Habit.KEEPS_HIGH),
        (LOOSE, "discard Ks", "discard Jd", Kind.DISCARD, Habit.THROWS_OTHER),
        (KNOWN_STOCK, "discard 2d", "discard Ks", Kind.DISCARD, Habit.IGNORES_STOCK),
        (KNOWN_PAIR, "discard 4s", "discard Ks", Kind.DISCARD, Habit.FEEDS_NEXT),
    ],
)
def test_a_mistake_is_named(view, played, better, kind, habit):
    played, better = Move.parse(played), Move.parse(better)
    scores = dict.fromkeys(view.moves, 0.1) | {played: 0.4, better: 0.6}
    assert diagnose(view, played, scores) == (kind, habit)


def test_not_going_out_is_marked():
    view = position("5h 6h Ks", drawn="7h", table=f"{TABLE} Qd Qh Qs", rules=RUMMY)
    assert judge(view, Move.parse("discard 6h")).habit == Habit.STAYS_IN
    assert judge(NEARLY_OUT, Move.DRAW).habit == Habit.DRAWS_ON


@pytest.mark.parametrize("players", [2, 3, 4])
def test_every_seat_is_judged_and_the_weak_one_loses_most(players):
    rules = Rules.rummy(players=players, max_rounds=2, target=500)
    game = recorded(*[Champion] * (players - 1), Greedy, seed=1, rules=rules)
    review = review_game(game)
    assert {decision.seat for decision in review.decisions} == set(range(players))
    assert all(game.rounds[d.round].moves[d.step] == d.played for d in review.decisions)
    assert {decision.seat for decision in review.decisions if decision.loss} == {players - 1}
    assert habits([review]).costs
