import math
import random

import pytest
from pytest import approx

from conquian_arena import match as play_match
from conquian_arena.errors import UsageError
from conquian_arena.ranking.score import elo
from conquian_arena.ranking.sprt import Sprt, log_likelihood_ratio
from conquian_arena.records.totals import DealTally, Verdict
from conquian_arena.reports.match import match_result
from conquian_bots.greedy import Greedy
from simulated_leagues import bot_version, deal, pairing, run_sprt, totals_of


def summary(sprt=None, **deals):
    totals = totals_of(pairing(1, 2, **deals), [bot_version(1, "new"), bot_version(2, "old")])
    return match_result(totals, (1, 2), sprt)


def test_known_elo():
    match = summary(LL=34, LD=54, WL=30, DD=33, WD=64, WW=75)
    assert match.elo == approx(55.58, abs=0.005)
    assert (match.elo_high - match.elo_low) / 2 == approx(27.65, abs=0.01)
    assert match.verdict.startswith("new is stronger than old")


@pytest.mark.parametrize(
    ("deals", "stronger", "said"),
    [
        ({"WW": 200}, "first", "new is stronger"),
        ({"FF": 200}, "second", "new forfeited 400 of 400 games"),
        ({"LL": 200}, "second", "old is stronger"),
        ({"DD": 200}, None, "level"),
        ({"WW": 1}, None, "Too close"),
        ({"LL": 4}, None, "old is ahead"),
        ({"WW": 4, "WL": 196}, None, "new is ahead"),
    ],
)
def test_lopsided_and_tiny_samples_get_real_intervals(deals, stronger, said):
    match = summary(**deals)
    assert 0 <= match.score_low <= match.score <= match.score_high <= 1
    assert match.score_high - match.score_low > 0.015
    assert (match.stronger, said in match.verdict) == (stronger, True)


@pytest.mark.parametrize("test", [None, Sprt()])
def test_a_match_of_forfeits_is_not_too_close_to_call(test):
    assert summary(test, FF=4).verdict == (
        "new forfeited 8 of 8 games. Fix that and play again, before you compare them."
    )


def test_a_few_forfeits_are_named_and_replace_the_advice():
    assert summary(WL=20, WW=2, WF=1).verdict == (
        "Too close to call: new is ahead, but luck could explain it. new forfeited 1 of 46 games. "
        "Forfeits count as losses, so fix that first."
    )


def three_seats(*winners, deals=1):
    """A deal of bots 1, 2 and 3, from the bot that won each rotation. None is a draw."""
    verdicts = [Verdict(bot and (bot - 1 - turn) % 3) for turn, bot in enumerate(winners)]
    return DealTally((1, 2, 3), tuple(verdicts), deals)


def test_a_third_bots_suspension_is_the_verdict():
    bots = [bot_version(1), bot_version(2), bot_version(3, "third", suspension="It hung.")]
    verdict = match_result(totals_of([three_seats(1, 1, 2)], bots), (1, 2)).verdict
    assert verdict.startswith("third was suspended. Fix that")


def test_the_score_at_three_seats_is_the_share_of_every_game():
    totals = totals_of([three_seats(1, 2, 3, deals=80), three_seats(3, 2, 3, deals=120)])
    copies, third = match_result(totals, (1, 2, 3)), match_result(totals, (1, 2))
    for match in copies, third:
        assert (match.games, match.wins, match.deals, match.score) == (600, 80, 200, 0.133333)
        assert match.stronger == "second"
    assert (copies.other_games, copies.even, copies.elo) == (0, 0.333333, -204.75)  # 80 to 260
    assert (third.other_games, third.even, third.elo) == (320, 0.233333, -159.18)  # 80 to 200
    assert "33.3% would be level with student-02" in repr(copies)


@pytest.mark.parametrize(
    ("winners", "stronger", "decision", "said"),
    [
        ([(1, 2, 3), (None, None, None)], None, "H0", "are level"),
        ([(1, 2, 3), (1, 2, 3), (1, 1, 3)], "first", "H1", "student-01 is stronger"),
    ],
)
def test_a_third_of_the_games_is_even_against_two_copies(winners, stronger, decision, said):
    deals = [three_seats(*each, deals=100) for each in winners]
    match, test = match_result(totals_of(deals), (1, 2, 3)), Sprt(seats=3)
    assert match.score < 0.5 and match.stronger == stronger and said in match.verdict
    for tally in deals * 100:
        test.add(tally.verdicts, (0, 1, 2))
    assert test.decision == decision


@pytest.mark.parametrize(
    ("others", "copied"),
    [
        (["greedy", "greedy"], True),
        (["greedy"], True),
        ([Greedy, Greedy], True),
        (["greedy", "counter"], False),
        ([lambda: Greedy(), lambda view: view.moves[-1]], False),
    ],
)
def test_copies_of_the_opponent_are_told_from_third_bots(others, copied):
    options = {"rules": "rummy", "players": 3, "max_rounds": 1, "deals": 10, "seed": 1}
    match = play_match(Greedy, *others, **options)
    assert match.games == match.run.games == 30
    assert match.score == approx((match.wins + match.draws / 3) / 30, abs=1e-6)
    assert (match.even == 0.333333 and not match.other_games) == copied


def test_a_match_without_a_deal():
    match = summary()
    assert (match.score, match.stronger, match.games) == (None, None, 0)
    assert "nothing to judge" in match.verdict


def test_elo_of_all_or_nothing():
    assert (elo(0), elo(0.5), elo(1)) == (-math.inf, 0, math.inf)


def test_known_likelihood_ratio():
    deals = {(half / 2, 2): n for half, n in enumerate([223, 9863, 21279, 10037, 246])}
    assert log_likelihood_ratio(deals, 0.5, 2.5) == approx(-3.07, abs=0.005)


def test_deals_are_counted_from_the_first_bots_side():
    test = Sprt()
    for results in ["FL", "LD", "DF", "WL", "DD", "WF", "DW", "WW"]:
        assert not test.add(deal(results))
    assert test.counts == [1, 2, 3, 1, 1]
    assert "Undecided" in summary(test, WW=90).verdict
    assert summary(test, WW=90).stronger is None


@pytest.mark.parametrize(
    ("results", "decision", "said"),
    [("WW", "H1", "passes"), ("LL", "H0", "fails"), ("DD", "H0", "fails"), ("WL", "H0", "fails")],
)
def test_one_sided_results_decide_once_and_for_all(results, decision, said):
    test = Sprt()
    for _ in range(100):
        test.add(deal(results))
    # Each such deal is worth about log(0.529 / 0.5), so it takes some fifty to reach 2.944.
    assert (test.decision, 45 < test.deals < 60) == (decision, True)
    assert said in summary(test, **{results: 100}).verdict


@pytest.mark.parametrize(("difference", "wrong"), [(0, "H1"), (60, "H0")])
def test_the_error_rates_are_near_five_in_a_hundred(difference, wrong):
    rng = random.Random(difference)  # wide bounds, to keep the tests short
    decisions = [run_sprt(Sprt(0, 60), difference, rng).decision for _ in range(500)]
    assert 0.02 <= decisions.count(wrong) / len(decisions) <= 0.07


@pytest.mark.parametrize("bounds", [(20, 0), (5, 5), (0, math.nan), (0, 1e9)])
def test_useless_bounds_are_refused(bounds):
    with pytest.raises(UsageError, match="lower one first"):
        Sprt(*bounds)
