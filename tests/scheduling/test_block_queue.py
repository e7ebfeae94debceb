"""Which block a free worker gets."""

from itertools import combinations, count

import pytest

from conquian_arena.records.blocks import SeatedBot
from conquian_arena.records.totals import seated
from conquian_arena.scheduling.block_queue import BlockQueue, PlannedBlock
from conquian_arena.scheduling.seating import plan
from conquian_arena.store import Lineup

IDLE = 12


def blocks_of(lineups, weight):
    stored = [Lineup(id, lineup, 20, 0, 0) for id, lineup in enumerate(lineups)]
    return [PlannedBlock(t, r, range(20), weight) for t in stored for r in range(len(t.bots))]


def places(block):
    return [
        SeatedBot(bot, seat) for seat, bot in enumerate(seated(block.lineup.bots, block.rotation))
    ]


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


@pytest.mark.parametrize(
    ("opponents", "share", "together"), [(0, 0.01, 0), (3, 0.01, 3), (7, 0.01, 8), (7, 0.25, 3)]
)
def test_blocks_go_together_if_they_fit_and_need_few_new_processes(opponents, share, together):
    wanted = blocks_of([(0, other) for other in range(1, 20)], weight=0.01)[::2]
    running = frozenset(place for block in wanted[:opponents] for place in places(block))
    queue = BlockQueue(iter([*wanted, wanted[0]._replace(stage=1)]))
    first = queue.take(running)
    beside = queue.take_beside(first, running, lambda block: share)
    assert [first, *beside] == wanted[: 1 + together]
