"""Which lot a free worker gets."""

from itertools import combinations, count

import pytest

from conquian_arena.hosting.host import MAX_IDLE
from conquian_arena.league.lots import Lot, Lots
from conquian_arena.league.schedule import plan
from conquian_arena.league.store import Table
from conquian_arena.records.totals import seated
from conquian_arena.records.work import Place


def lots_of(lineups, weight):
    tables = [Table(id, lineup, 20, 0, 0) for id, lineup in enumerate(lineups)]
    return [Lot(t, r, range(20), weight) for t in tables for r in range(len(t.lineup))]


def places(lot):
    return [Place(bot, seat) for seat, bot in enumerate(seated(lot.table.lineup, lot.rotation))]


@pytest.mark.parametrize(("jobs", "most"), [(1, 500), (2, 250), (4, 400)])
def test_a_layer_of_thirty_bots_needs_few_starts(jobs, most):
    wanted = lots_of(plan(range(30), 2, 20, {}), weight=0.02)
    lots, pools, taken, starts = Lots(iter(wanted)), [[] for _ in range(jobs)], [], 0
    while lot := lots.take(pool := pools[len(taken) % jobs]):
        taken.append(lot)
        starts += sum(place not in pool for place in places(lot))
        pool[:] = [*(place for place in pool if place not in places(lot)), *places(lot)][-MAX_IDLE:]
    assert sorted(taken) == wanted
    assert starts <= most


def test_with_nothing_warm_the_order_is_the_schedules():
    wanted = lots_of(combinations(range(9), 2), weight=0.1)
    lots = Lots(iter(wanted))
    assert list(iter(lambda: lots.take(()), None)) == wanted


def test_one_rotation_never_gets_far_ahead_of_the_other():
    table = Table(0, (1, 2), 10**6, 0, 0)
    lots = Lots(Lot(table, turn % 2, [turn // 2]) for turn in count())
    warm, deals = places(Lot(table, 0, [])), ([], [])
    for _ in range(200):
        lot = lots.take(warm)
        deals[lot.rotation].extend(lot.deals)
        assert len(deals[0]) - len(deals[1]) <= 4
    assert all(played == list(range(len(played))) for played in deals)


def test_a_cold_lot_is_not_overtaken_for_ever():
    cold, warm = lots_of([(1, 2)], weight=1.0)
    lots = Lots(iter([cold, *[warm] * 100]))
    assert 0 < [lots.take(places(warm)) for _ in range(100)].index(cold) < 20


def test_a_layer_is_handed_out_before_the_next_however_cold():
    cold, warm = lots_of([(1, 2)], weight=0.1)
    lots = Lots(iter([cold, warm._replace(layer=1)]))
    assert lots.take(places(warm)) == cold


def test_a_lot_that_is_put_back_comes_next():
    cold, warm = lots_of([(1, 2)], weight=1.0)
    lots = Lots(iter([warm] * 9))
    lots.take(())
    lots.put_back(cold)
    assert lots.take(places(warm)) == cold
