"""The coach's verdicts. Its figures are measured by benchmarks/coach.py."""

import random
import statistics

import pytest

from classic_positions import may_break_a_pair, may_hand_over_the_game, may_win
from coached_games import recorded
from conquian import Move, State
from conquian_arena.coach import Habit, Kind, keep, review_game, saved
from conquian_arena.coach.habits import habits
from conquian_arena.coach.judge import choices, judge, network
from conquian_arena.errors import ArenaError
from conquian_arena.records.games import Forfeit
from conquian_bots.champion import Champion
from conquian_bots.counter import Counter
from conquian_bots.greedy import Greedy
from conquian_bots.random import Random


class ThrowsItsBestCard(Champion):
    def choose(self, view):
        sound = super().choose(view)
        if not sound.discard:
            return sound

        def outs_kept(move):
            return len(view.rules.outs(*view.after(move)) & view.unseen)

        return min((move for move in view.moves if move.meld == sound.meld), key=outs_kept)


class PassesAWinningCard(Champion):
    def choose(self, view):
        sound = super().choose(view)
        wins = sound.meld and not sound.discard
        return Move.PASS if wins and Move.PASS in view.moves else sound


class StopsShort(Champion):
    """It takes what it should, but lays a winning hand only in part."""

    def choose(self, view):
        sound = super().choose(view)
        if sound.meld and not sound.discard:
            return min((move for move in view.moves if move.meld), key=lambda move: len(move.meld))
        return sound


def habits_of(bot, games):
    return habits(review_game(recorded(bot, Greedy, seed=n), seats=[0]) for n in range(games))


@pytest.mark.parametrize(
    ("bot", "games", "kind", "habit"),
    [
        (ThrowsItsBestCard, 5, Kind.DISCARD, Habit.THROWS_USEFUL),
        (PassesAWinningCard, 8, Kind.TAKE, Habit.PASSES_WIN),
        (StopsShort, 30, Kind.MELD, Habit.STOPS_SHORT),
    ],
)
def test_a_planted_flaw_is_named(bot, games, kind, habit):
    costliest = habits_of(bot, games).costs[0]
    assert (costliest.kind, costliest.habit) == (kind, habit)
    example = recorded(bot, Greedy, seed=int(costliest.game, 16))
    assert example.rounds[0].moves[costliest.worst.step] == costliest.worst.played


def test_the_bot_without_the_flaws_is_given_no_habit():
    assert habits_of(Champion, 10).costs == ()


def test_average_loss_orders_the_bots_as_the_league_does():
    samples = {Random: 3, Greedy: 5, Counter: 8, Champion: 4}
    losses = [habits_of(bot, games).average_loss for bot, games in samples.items()]
    assert losses == sorted(set(losses), reverse=True)


@pytest.mark.parametrize(
    ("position", "wrong", "right", "habit"),
    [
        (may_break_a_pair, Move.PASS, Move.FORCE, Habit.SPARES),
        (may_hand_over_the_game, Move.FORCE, Move.PASS, Habit.FORCES),
    ],
)
def test_forcing_is_judged(position, wrong, right, habit):
    mistake = judge(position(), wrong)
    assert (mistake.kind, mistake.habit, mistake.best) == (Kind.FORCE, habit, right)
    sound = judge(position(), right)
    assert (sound.kind, sound.flagged, sound.loss) == (Kind.FORCE, False, 0)


def test_a_sure_result_is_exact():
    assert max(judge(may_win(), Move.PASS).estimates.values()) == 1
    assert judge(may_hand_over_the_game(), Move.FORCE).expected == 0


def test_estimates_agree_with_real_results():
    low, high = [], []
    for seed in range(150):
        game = recorded(Champion, Champion, seed=seed)
        for _, view, move in choices(game):
            estimate = network(view.rules).estimates(view)[view.moves.index(move)]
            result = 0.5 if game.winner is None else game.winner == view.seat
            if estimate < 1:
                (low if estimate < 0.5 else high).append((estimate, result))
    (low_estimate, low_result), (high_estimate, high_result) = (
        map(statistics.fmean, zip(*band, strict=True)) for band in (low, high)
    )
    assert high_estimate - low_estimate > 0.2
    assert (low_result, high_result) == pytest.approx((low_estimate, high_estimate), abs=0.08)


@pytest.fixture(scope="module")
def game():
    return recorded(Greedy, Random, seed=1)


@pytest.fixture(scope="module")
def review(game):
    return review_game(game)


def test_every_choice_is_judged_and_only_clear_losses_are_flagged(game, review):
    for decision, (step, view, move) in zip(review.decisions, choices(game), strict=True):
        assert (decision.step, decision.seat, decision.played) == (step, view.seat, move)
        assert set(decision.estimates) == set(view.moves)
        assert decision.estimates[decision.best] == max(decision.estimates.values())
        assert decision.flagged == (decision.loss > 2 * decision.error)
    assert {decision.flagged for decision in review.decisions} == {True, False}


def test_the_hidden_cards_make_no_difference(game, review):
    first = review.decisions[0]
    assert first.flagged  # so the look-ahead is covered too
    pack, moves, points = game.rounds[0]
    moves = moves[: first.step + 1]
    unseen = next(choices(game))[1].unseen
    others = iter(random.Random(0).sample(list(unseen), len(unseen)))
    repacked = tuple(next(others) if card in unseen else card for card in pack)
    assert State.deal(game.rules, repacked).hands != State.deal(game.rules, pack).hands
    changed = game._replace(rounds=(type(game.rounds[0])(repacked, moves, points),))
    assert review_game(changed, seats=[first.seat]).decisions == (first,)


def test_a_game_forfeited_before_any_move_has_no_decisions(game):
    cut = game._replace(
        rounds=(game.rounds[0]._replace(moves=()),), forfeit=Forfeit(0, "crash", "")
    )
    assert review_game(cut).decisions == ()
    assert habits([review_game(cut)] * 2).to_json()["average_loss_error"] is None


def test_a_damaged_record_is_refused(game):
    with pytest.raises(ArenaError, match="is damaged"):
        review_game(game._replace(rounds=(game.rounds[0]._replace(moves=(Move.DRAW,)),)))


def test_a_kept_review_comes_back_whole(review, tmp_path):
    assert saved(tmp_path, review.game) is None
    keep(tmp_path, review)
    assert saved(tmp_path, review.game) == review
    assert saved(tmp_path, f"../reviews/{review.game}") is None


def test_a_review_that_was_kept_with_no_rounds_still_loads(review, tmp_path):
    keep(tmp_path, review)
    [path] = (tmp_path / "reviews").iterdir()
    path.write_text(path.read_text().replace('"round": 0, ', ""))
    assert "round" not in path.read_text()
    assert saved(tmp_path, review.game) == review


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:100],
        lambda text: "[]",
        lambda text: text.replace('"played": "', '"played": "x'),
        lambda text: text.replace('"error": 0.01', '"error": NaN'),
        lambda text: text.replace('"id": "0', '"id": "1'),
    ],
)
def test_a_damaged_review_counts_as_none(review, tmp_path, damage):
    keep(tmp_path, review)
    [path] = (tmp_path / "reviews").iterdir()
    path.write_text(damage(path.read_text()))
    assert saved(tmp_path, review.game) is None
