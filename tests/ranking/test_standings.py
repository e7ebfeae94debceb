import os
import random
import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from conquian_arena.ranking import skill
from conquian_arena.ranking.fit import fit
from conquian_arena.ranking.results import Record
from conquian_arena.ranking.standings import standings
from conquian_arena.records.totals import DealTally, GameTally, Verdict
from simulated_leagues import DRAW, entrant, pairing, simulate, totals_of, true_ratings

CHECK = [
    *pairing(1, 2, WW=12, WD=20, WL=25, DD=18, LD=16, LL=9),
    *pairing(1, 3, WW=16, WD=24, WL=24, DD=18, LD=12, LL=6),
    *pairing(2, 3, WW=13, WD=21, WL=26, DD=17, LD=15, LL=8),
]


def ratings(totals, **options):
    return {row.entrant.id: row.rating for row in standings(totals, **options).bots}


def test_known_values():
    table = standings(totals_of(CHECK))
    assert table.draw_probability == approx(0.356667, abs=1e-6)
    assert [row.rating.mu for row in table.bots] == approx([25.5764, 25.0830, 24.3406], abs=1e-4)
    assert [row.rating.sigma for row in table.bots] == approx([0.2107, 0.2115, 0.2106], abs=1e-4)
    assert (table.games, table.bots[0].record) == (600, Record(149, 144, 107, 0))


@pytest.mark.parametrize(
    ("verdict", "ranks", "p"), [(Verdict(0), [0, 1], 0.02), (DRAW, [0, 0], 0.9)]
)
def test_a_single_result_is_rated_as_the_package_rates_it(verdict, ranks, p):
    # In the other rotations the unranked third bot forfeits, which leaves one result.
    fitted = fit([DealTally((1, 2, 3), (verdict, Verdict(None, 1), Verdict(None, 0)), 1)], {1, 2})
    env = skill.trueskill.TrueSkill(tau=0, draw_probability=p)
    (a,), (b,) = env.rate([(env.create_rating(),), (env.create_rating(),)], ranks=ranks)
    assert list(fitted.mu) == approx([a.mu, b.mu], abs=1e-5)


def test_the_order_of_games_changes_nothing():
    totals = totals_of(simulate(np.linspace(-1, 1, 8), 60, np.random.default_rng(1)))
    rng = random.Random(1)
    shuffled = {
        name: rng.sample(getattr(totals, name), len(getattr(totals, name)))
        for name in ("games", "deals", "entrants")
    }
    assert standings(replace(totals, **shuffled)) == standings(totals)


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


@pytest.mark.parametrize("results", ["WL", "DD"])
def test_bots_that_mirror_each_other_share_their_ranks_in_order_of_name(results):
    bots = [entrant(1, "b"), entrant(2, "a")]
    table = standings(totals_of(pairing(1, 2, **{results: 5000}), bots))
    assert [row.entrant.name for row in table.bots] == ["a", "b"]
    assert [(row.rating.best_rank, row.rating.worst_rank) for row in table.bots] == [(1, 2)] * 2
    assert (table.lead.clear, table.lead.deals_needed) == (False, None)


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
    table = standings(totals_of(pairing(1, 2, FF=30, DW=10)))
    assert table.draw_probability == 0.5
    assert [row.record for row in table.bots] == [Record(60, 10, 10, 0), Record(10, 10, 60, 60)]


def test_the_bystanders_of_a_forfeit_draw_and_are_rated_above_the_forfeiter():
    verdicts = tuple(Verdict(None, forfeiter=seat) for seat in (0, 2, 1))
    table = standings(totals_of([DealTally((1, 2, 3), verdicts, 10)]))
    assert [row.entrant.id for row in table.bots] == [2, 3, 1]
    assert [row.record for row in table.bots] == [Record(0, 30, 0, 0)] * 2 + [Record(0, 0, 30, 30)]


def test_games_of_an_unfinished_deal_are_counted_and_not_rated():
    table = standings(totals_of(CHECK, unfinished=[GameTally((3, 1), Verdict(0), None, 7)]))
    assert (table.games, table.bots[0].record.losses) == (607, 114)
    assert [row.rating for row in table.bots] == list(ratings(totals_of(CHECK)).values())


def test_a_suspended_bot_is_listed_last_and_its_games_count_for_nobody_else():
    bots = [entrant(0, suspension="timed out"), *map(entrant, (1, 2, 3, 4))]
    table = standings(totals_of([*CHECK, *pairing(0, 3, FF=6)], bots))
    assert table.bots[:3] == standings(totals_of(CHECK)).bots
    assert [(row.entrant.id, row.rating) for row in table.bots[3:]] == [(4, None), (0, None)]
    assert table.bots[4].record == Record(0, 0, 12, 12)
    assert (table.games, table.stored_games) == (600, 612)


@pytest.mark.parametrize(
    ("third", "games"),
    [({"current": False}, 30), ({"retired": True}, 30), ({"suspension": "crashed"}, 0)],
)
def test_a_larger_table_still_counts_without_its_third_bot_unless_that_is_suspended(third, games):
    first_always_wins = DealTally((1, 2, 3), (Verdict(0), Verdict(2), Verdict(1)), 10)
    table = standings(totals_of([first_always_wins], [entrant(1), entrant(2), entrant(3, **third)]))
    assert table.games == table.bots[0].record.wins == table.bots[1].record.losses == games
    assert (table.bots[0].rating is not None) == bool(games)


def test_old_versions_are_ranked_on_request_and_retired_bots_never():
    bots = [entrant(1, "a", 1, current=False), entrant(2, "a", 2), entrant(3, "b")]
    bots += [entrant(4, "c", 1, current=False), entrant(5, "c", 2, retired=True)]
    totals = totals_of([*CHECK, *pairing(3, 4, WW=9), *pairing(3, 5, WW=9)], bots)
    assert ratings(totals) == ratings(totals_of(CHECK[12:]))
    assert ratings(totals, all_versions=True) == ratings(totals_of(CHECK))


def test_groups_that_no_games_link_are_never_compared():
    table = standings(totals_of([*pairing(1, 2, WW=90, LL=10), *pairing(3, 4, WW=80, LL=20)]))
    found = [row.rating for row in table.bots]
    assert (table.groups, table.lead) == (2, None)
    assert [rating.group for rating in found] == [1, 2, 2, 1]
    assert [(r.best_rank, r.worst_rank) for r in found] == [(1, 3), (1, 3), (2, 4), (2, 4)]
    assert all(rating.sigma < 1 for rating in found)


def test_a_league_without_games():
    assert standings(totals_of([])).bots == []
    assert ratings(totals_of([], [entrant(1), entrant(2)])) == {1: None, 2: None}


def test_trueskill_is_compiled_without_a_warning(tmp_path):
    code = "import conquian_arena.ranking.skill"
    fresh = os.environ | {"PYTHONPYCACHEPREFIX": str(tmp_path)}
    run = subprocess.run([sys.executable, "-Wd", "-c", code], env=fresh, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
