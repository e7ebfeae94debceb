from collections import Counter
from itertools import combinations
from math import comb

import pytest

from conquian_arena.scheduling.seating import plan


def shared(schedule):
    deals = Counter()
    for lineup, count in schedule.items():
        for pair in combinations(sorted(lineup), 2):
            deals[pair] += count
    return deals


def test_two_seats_get_every_pair_written_in_the_order_of_the_bots():
    assert plan([7, 3, 5], 2, 200, {}) == {(7, 3): 200, (7, 5): 200, (3, 5): 200}


@pytest.mark.parametrize("seats", [2, 3, 4])
@pytest.mark.parametrize("count", [4, 5, 6, 9, 30])
@pytest.mark.parametrize("deals", [1, 7, 20, 200])
def test_every_pair_gets_its_deals_and_then_nothing_is_left_to_plan(seats, count, deals):
    bots = list(range(count, 0, -1))
    schedule = plan(bots, seats, deals, {})
    pairs = shared(schedule)
    assert len(pairs) == comb(count, 2)
    assert min(pairs.values()) >= deals
    assert all(len(set(lineup)) == seats and lineup[0] == max(lineup) for lineup in schedule)
    assert plan(bots, seats, deals, schedule) == {}
    assert list(plan(bots, seats, deals, {}).items()) == list(schedule.items())
    if deals >= 20:
        assert pairs.total() <= 1.25 * deals * len(pairs)
        assert max(pairs.values()) <= 1.7 * deals


@pytest.mark.parametrize(("seats", "orders"), [(3, 2), (4, 6)])
def test_as_many_bots_as_seats_share_the_deals_evenly_among_all_orders(seats, orders):
    schedule = plan(range(seats), seats, 20, {})
    assert (len(schedule), sum(schedule.values())) == (orders, 20)
    assert max(schedule.values()) - min(schedule.values()) <= 1
    assert sum((schedule | plan(range(seats), seats, 33, schedule)).values()) == 33


@pytest.mark.parametrize("seats", [3, 4])
def test_company_and_neighbours_even_out(seats):
    schedule = plan(range(12), seats, 60, {})
    after, trios = Counter(), Counter()
    for lineup, deals in schedule.items():
        for seat, bot in enumerate(lineup):
            after[lineup[seat - 1], bot] += deals
        for trio in combinations(sorted(lineup), 3):
            trios[trio] += deals
    fair = 60 / (seats - 1)
    assert len(after) == 12 * 11
    assert all(abs(deals - fair) <= 20 for deals in after.values())
    assert max(trios.values()) <= 40
    assert min(schedule.values()) >= 10


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_newcomer_adds_only_tables_at_which_it_sits(seats):
    bots = list(range(seats))
    schedule = plan(bots, seats, 20, {})
    for newcomer in range(seats, 10):
        bots.insert(1, newcomer)
        added = plan(bots, seats, 20, schedule)
        assert all(newcomer in lineup for lineup in added)
        schedule |= added
        assert all(shared(schedule)[bot, newcomer] >= 20 for bot in range(newcomer))


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_more_deals_deepen_the_schedule(seats):
    schedule = plan(range(7), seats, 20, {})
    added = plan(range(7), seats, 50, schedule)
    assert all(deals > schedule.get(lineup, 0) for lineup, deals in added.items())
    assert min(shared(schedule | added).values()) >= 50
    assert plan(range(7), seats, 10, schedule) == {}


def test_a_table_with_a_departed_bot_counts_and_is_never_extended():
    existing = {(1, 2, 9): 20, (1, 9, 3): 20, (9, 2, 3): 15}
    added = plan([1, 2, 3], 3, 20, existing)
    assert sum(added.values()) == 5
    assert all(9 not in lineup for lineup in added)


def test_a_lineup_written_from_another_member_is_extended_as_it_is_written():
    assert plan([1, 2], 2, 30, {(2, 1): 20}) == {(2, 1): 30}


def test_too_few_bots_have_no_table():
    assert plan([1, 2], 3, 20, {}) == {}
