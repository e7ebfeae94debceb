import math
import os
import random
import subprocess
import sys
from itertools import combinations, product
from statistics import NormalDist

import numpy as np
import pytest
from pytest import approx

from conquian_arena.ranking import skill
from conquian_arena.ranking.eligibility import Eligibility
from conquian_arena.ranking.fit import fit
from conquian_arena.ranking.ratings import rate
from conquian_arena.records.totals import DealTally, GameTally, Verdict
from conquian_arena.reports.standings import standings
from simulated_leagues import (
    DRAW,
    bot_version,
    counts,
    deal_tallies,
    pairing,
    simulate,
    totals_of,
    true_ratings,
)

CHECK = [
    *pairing(1, 2, WW=12, WD=20, WL=25, DD=18, LD=16, LL=9),
    *pairing(1, 3, WW=16, WD=24, WL=24, DD=18, LD=12, LL=6),
    *pairing(2, 3, WW=13, WD=21, WL=26, DD=17, LD=15, LL=8),
]


def ratings(totals, **options):
    return rate(Eligibility(totals, **options)).by_bot


def test_known_values():
    result = standings(totals_of(CHECK))
    assert result.draw_probability == approx(0.356667, abs=1e-6)
    assert [row.mu for row in result.bots] == approx([25.5764, 25.0830, 24.3406], abs=1e-4)
    assert [row.sigma for row in result.bots] == approx([0.2107, 0.2115, 0.2106], abs=1e-4)
    assert (result.games, counts(result.bots[0])) == (600, (149, 144, 107, 0))


@pytest.mark.parametrize(
    ("verdict", "ranks", "p"), [(Verdict(0), [0, 1], 0.02), (DRAW, [0, 0], 0.9)]
)
def test_a_single_result_is_rated_as_the_package_rates_it(verdict, ranks, p):
    # In the other rotations the unranked third bot forfeits, which leaves one result.
    tally = DealTally((1, 2, 3), (verdict, Verdict(None, 1), Verdict(None, 0)), 1)
    fitted = fit(deal_tallies([tally]), {1, 2})
    env = skill.trueskill.TrueSkill(tau=0, draw_probability=p)
    (a,), (b,) = env.rate([(env.create_rating(),), (env.create_rating(),)], ranks=ranks)
    assert list(fitted.mu) == approx([a.mu, b.mu], abs=1e-5)


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_the_order_of_games_changes_nothing(seats):
    deals = simulate(np.linspace(-1, 1, 8), 60, np.random.default_rng(1), seats=seats)
    totals = totals_of(deals)
    rng = random.Random(1)
    shuffled = totals_of(rng.sample(deals, len(deals)), rng.sample(totals.versions, 8))
    assert standings(shuffled) == standings(totals)
    assert ratings(shuffled) == ratings(totals)  # unrounded


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "leagues"), [(2, 300), (3, 100), (4, 100)])
def test_the_intervals_cover_the_truth_95_times_in_100(seats, leagues):
    rng = np.random.default_rng(seats)
    covered, in_range = [], []
    skills = np.linspace(1, -1, 8)
    truth = true_ratings(skills, seats, rng, deals=20_000)
    for _ in range(leagues):
        tallies = simulate(skills, 100, rng, seats=seats)
        for bot, rating in ratings(totals_of(tallies)).items():
            covered.append(rating.low <= truth[bot] <= rating.high)
            in_range.append(rating.best_rank <= bot + 1 <= rating.worst_rank)
    assert 0.93 <= np.mean(covered) <= 0.97
    assert np.mean(in_range) >= 0.93


@pytest.mark.parametrize(
    ("bots", "deals"), [(2, 1), (2, 50), (5, 500_000), (30, 200), (30, 10_000)]
)
def test_one_sided_records_settle_in_the_right_order(bots, deals):
    ladder = [tally for a, b in combinations(range(bots), 2) for tally in pairing(a, b, WW=deals)]
    found = ratings(totals_of(ladder))
    assert list(found) == list(range(bots))
    assert all(0 < rating.sigma < skill.PRIOR_DEVIATION for rating in found.values())


def test_one_bot_that_wins_a_million_deals_of_four_seats_settles():
    tallies = simulate([90, 0, 0, 0], 6, np.random.default_rng(0), seats=4)
    found = ratings(totals_of([tally._replace(deals=170_000) for tally in tallies]))
    assert [rating.best_rank for rating in found.values()] == [1, 2, 2, 2]


@pytest.mark.parametrize("results", ["WL", "DD"])
def test_bots_that_mirror_each_other_share_their_ranks_in_order_of_name(results):
    bots = [bot_version(1, "b"), bot_version(2, "a")]
    result = standings(totals_of(pairing(1, 2, **{results: 5000}), bots))
    assert [row.name for row in result.bots] == ["a", "b"]
    assert [(row.best_rank, row.worst_rank) for row in result.bots] == [(1, 2)] * 2
    assert (result.lead.clear, result.lead.deals_needed) == (False, None)


def test_rank_ranges_overlap_only_for_bots_that_cannot_be_told_apart():
    found = ratings(totals_of(CHECK)).values()
    assert [(rating.best_rank, rating.worst_rank) for rating in found] == [(1, 2), (1, 2), (3, 3)]


def test_the_hinted_number_of_deals_separates_the_top_two():
    lead = standings(totals_of(CHECK)).lead
    assert (lead.clear, lead.deals) == (False, 100)
    assert 200 < lead.deals_needed < 300
    for times, clear in [(2, False), (3, True)]:
        deeper = [tally._replace(deals=tally.deals * times) for tally in CHECK]
        assert standings(totals_of(deeper)).lead.clear is clear


def test_a_provisional_bot_gets_no_narrow_interval_from_deals_that_happen_to_agree():
    few, enough = (ratings(totals_of(pairing(1, 2, WL=deals)))[1] for deals in (49, 50))
    assert (few.provisional, enough.provisional) == (True, False)
    assert few.sigma > 0.3 > enough.sigma
    assert not standings(totals_of(pairing(1, 2, WW=1))).lead.clear


def test_a_forfeit_is_a_loss_and_no_evidence_about_draws():
    result = standings(totals_of(pairing(1, 2, FF=30, DW=10)))
    assert result.draw_probability == 0.5
    assert [counts(row) for row in result.bots] == [(60, 10, 10, 0), (10, 10, 60, 60)]


def test_the_bystanders_of_a_forfeit_draw_and_are_rated_above_the_forfeiter():
    verdicts = tuple(Verdict(None, forfeiter=seat) for seat in (0, 2, 1))
    result = standings(totals_of([DealTally((1, 2, 3), verdicts, 10)]))
    assert [row.version_id for row in result.bots] == [2, 3, 1]
    assert [counts(row) for row in result.bots] == [(0, 30, 0, 0)] * 2 + [(0, 0, 30, 30)]


def test_games_of_an_unfinished_deal_are_counted_and_not_rated():
    result = standings(totals_of(CHECK, unfinished=[GameTally((3, 1), Verdict(0), None, 7)]))
    assert (result.games, result.bots[0].losses) == (607, 114)
    assert [row.mu for row in result.bots] == [row.mu for row in standings(totals_of(CHECK)).bots]


def test_a_suspended_bot_is_listed_last_and_its_games_count_for_nobody_else():
    bots = [bot_version(0, suspension="timed out"), *map(bot_version, (1, 2, 3, 4))]
    result = standings(totals_of([*CHECK, *pairing(0, 3, FF=6)], bots))
    assert result.bots[:3] == standings(totals_of(CHECK)).bots
    assert [(row.version_id, row.mu) for row in result.bots[3:]] == [(4, None), (0, None)]
    assert counts(result.bots[4]) == (0, 0, 12, 12)
    assert (result.games, result.stored_games) == (600, 612)


@pytest.mark.parametrize(
    ("third", "games"),
    [({"current": False}, 30), ({"retired": True}, 30), ({"suspension": "crashed"}, 0)],
)
def test_a_larger_lineup_still_counts_without_its_third_bot_unless_that_is_suspended(third, games):
    first_always_wins = DealTally((1, 2, 3), (Verdict(0), Verdict(2), Verdict(1)), 10)
    result = standings(
        totals_of([first_always_wins], [bot_version(1), bot_version(2), bot_version(3, **third)])
    )
    assert result.games == result.bots[0].wins == result.bots[1].losses == games
    assert (result.bots[0].mu is not None) == bool(games)


def test_old_versions_are_ranked_on_request_and_retired_bots_never():
    bots = [bot_version(1, "a", 1, current=False), bot_version(2, "a", 2), bot_version(3, "b")]
    bots += [bot_version(4, "c", 1, current=False), bot_version(5, "c", 2, retired=True)]
    totals = totals_of([*CHECK, *pairing(3, 4, WW=9), *pairing(3, 5, WW=9)], bots)
    assert ratings(totals) == ratings(totals_of(CHECK[12:]))
    assert ratings(totals, all_versions=True) == ratings(totals_of(CHECK))


def test_groups_that_no_games_link_are_never_compared():
    result = standings(totals_of([*pairing(1, 2, WW=90, LL=10), *pairing(3, 4, WW=80, LL=20)]))
    found = result.bots
    assert (result.groups, result.lead) == (2, None)
    assert [rating.group for rating in found] == [1, 2, 2, 1]
    assert [(r.best_rank, r.worst_rank) for r in found] == [(1, 3), (1, 3), (2, 4), (2, 4)]
    assert all(rating.sigma < 1 for rating in found)


@pytest.mark.parametrize("result", ["win", "draw"])
def test_v_and_w_are_the_packages(result):
    # The package's own normal curve is good to seven digits only, so it is given an exact one.
    def cdf(x):
        return math.erfc(-x / math.sqrt(2)) / 2

    env = skill.trueskill.TrueSkill(backend=(cdf, NormalDist().pdf, NormalDist().inv_cdf))
    leads, margins = np.array(list(product(np.linspace(-25, 25, 201), (0.01, 0.5, 1.7)))).T
    v, w = getattr(skill, f"after_{result}")(leads, margins)
    for found, formula in [(v, f"v_{result}"), (w, f"w_{result}")]:
        assert list(found) == approx(list(map(getattr(env, formula), leads, margins)), rel=1e-8)


@pytest.mark.parametrize(
    ("seats", "loser", "steps"), [(2, False, 10), (4, False, 12), (2, True, 45)]
)
def test_the_fit_settles_in_few_steps(seats, loser, steps, monkeypatch):
    monkeypatch.setattr("conquian_arena.ranking.fit._MOST_STEPS", steps)
    deals = simulate(np.linspace(3, -3, 20), 20, np.random.default_rng(0), seats=seats)
    if loser:
        deals += [tally for bot in range(20) for tally in pairing(bot, 20, WW=20)]
    assert len(ratings(totals_of(deals))) == 20 + loser


def test_a_league_without_games():
    assert standings(totals_of([])).bots == []
    unplayed = standings(totals_of([], [bot_version(1), bot_version(2)]))
    assert [(row.rank, row.mu) for row in unplayed.bots] == [(None, None)] * 2


def test_trueskill_is_compiled_without_a_warning(tmp_path):
    code = "import conquian_arena.ranking.skill"
    fresh = os.environ | {"PYTHONPYCACHEPREFIX": str(tmp_path)}
    run = subprocess.run([sys.executable, "-Wd", "-c", code], env=fresh, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")


def test_more_deals_are_not_advised_to_a_bot_that_forfeits_them():
    said = " ".join(repr(standings(totals_of(pairing(1, 2, FF=4)))).split())
    assert "student-01 forfeited 8 of 8 games. Until that is fixed" in said
    assert "more deal" not in said and "clearly" not in said
