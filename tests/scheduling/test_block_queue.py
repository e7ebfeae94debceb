"""Which block a free worker gets."""

from itertools import combinations, count

import pytest

from conquian_arena.records.blocks import process_names
from conquian_arena.scheduling.block_queue import BlockQueue, PlannedBlock
from conquian_arena.scheduling.seating import plan
from conquian_arena.store import Lineup

IDLE = 12


def blocks_of(lineups, weight):
    stored = [Lineup(id, lineup, 20, 0, 0) for id, lineup in enumerate(lineups)]
    return [PlannedBlock(t, r, range(20), weight) for t in stored for r in range(len(t.bots))]


def places(block):
    return process_names(block.lineup.bots, block.rotation)


@pytest.mark.parametrize(("jobs", "most"), [(1, 500), (2, 250), (4, 400)])
def test_a_stage_of_thirty_bots_needs_few_starts(jobs, most):
    wanted = blocks_of(plan(range(30), 2, 20, {}), weight=0.02)
    queue, pools, taken, starts = BlockQueue(iter(wanted)), [[] for _ in range(jobs)], [], 0
    while block := queue.take(pool := pools[len(taken) % jobs]):
        taken.append(block)
        starts += sum(place not in pool for place in places(block))
        pool[:] = [*(place for place in pool if place not in places(block)), *places(block)][-IDLE:]
    assert sorted(taken) == wanted
    assert starts <= most


def test_with_nothing_running_the_order_is_the_schedules():
    wanted = blocks_of(combinations(range(9), 2), weight=0.1)
    queue = BlockQueue(iter(wanted))
    assert list(iter(lambda: queue.take(()), None)) == wanted


def test_one_rotation_never_gets_far_ahead_of_the_other():
    lineup = Lineup(0, (1, 2), 10**6, 0, 0)
    queue = BlockQueue(PlannedBlock(lineup, turn % 2, [turn // 2]) for turn in count())
    warm, deals = places(PlannedBlock(lineup, 0, [])), ([], [])
    for _ in range(200):
        block = queue.take(warm)
        deals[block.rotation].extend(block.deals)
        assert len(deals[0]) - len(deals[1]) <= 4
    assert all(played == list(range(len(played))) for played in deals)


def test_a_cold_block_is_not_overtaken_for_ever():
    cold, warm = blocks_of([(1, 2)], weight=1.0)
    queue = BlockQueue(iter([cold, *[warm] * 100]))
    assert 0 < [queue.take(places(warm)) for _ in range(100)].index(cold) < 20


def test_a_stage_is_handed_out_before_the_next_however_cold():
    cold, warm = blocks_of([(1, 2)], weight=0.1)
    queue = BlockQueue(iter([cold, warm._replace(stage=1)]))
    assert queue.take(places(warm)) == cold


def test_a_block_that_is_put_back_comes_next():
    cold, warm = blocks_of([(1, 2)], weight=1.0)
    queue = BlockQueue(iter([warm] * 9))
    queue.take(())
    queue.put_back(cold)
    assert queue.take(places(warm)) == cold


def test_blocks_go_together_if_they_fit_and_need_no_new_process():
    wanted = blocks_of(combinations(range(5), 2), weight=0.02)
    later = wanted[0]._replace(stage=1)
    queue, warm = BlockQueue(iter([*wanted, later])), process_names(range(4), 0)
    first = queue.take(warm)
    together = queue.take_ready(warm, 0.75, lambda block: 0.25)
    assert [block.lineup.bots for block in (first, *together)] == [(0, 1), (0, 2), (0, 3), (1, 2)]
    rest = queue.take_ready(warm, 1, lambda block: 0.25)
    assert [(block.lineup.bots, block.rotation) for block in rest] == [((1, 3), 0), ((2, 3), 0)]
