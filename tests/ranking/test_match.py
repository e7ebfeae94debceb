import math
import random

import pytest
from pytest import approx

from conquian_arena.errors import UsageError
from conquian_arena.ranking.score import elo
from conquian_arena.ranking.sprt import Sprt, log_likelihood_ratio
from conquian_arena.reports.match import match_result
from simulated_leagues import bot_version, deal, pairing, run_sprt, totals_of


def summary(sprt=None, **deals):
    totals = totals_of(pairing(1, 2, **deals), [bot_version(1, "new"), bot_version(2, "old")])
    return match_result(totals, 1, 2, sprt)


def test_known_elo():
    match = summary(LL=34, LD=54, WL=30, DD=33, WD=64, WW=75)
    assert match.elo == approx(55.58, abs=0.005)
    assert (match.elo_high - match.elo_low) / 2 == approx(27.65, abs=0.01)
    assert match.verdict.startswith("new is stronger than old")


@pytest.mark.parametrize(
    ("deals", "stronger", "said"),
    [
        ({"WW": 200}, "first", "new is stronger"),
        ({"FF": 200}, "second", "old is stronger"),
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
