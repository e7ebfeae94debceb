"""A worker keeps idle processes within its budget, and the games do not depend on it."""

from dataclasses import replace

import psutil
import pytest

from blocks import block_of, sandbox
from conquian_arena.workers import idle_budget as budgets
from conquian_arena.workers.idle_budget import IdleBudget, idle_budget
from conquian_arena.workers.process_cache import ProcessCache


@pytest.mark.parametrize(
    ("budget", "kept"),
    [(IdleBudget(99, 1 << 30), 4), (IdleBudget(3, 1 << 30), 3), (IdleBudget(99, 0), 2)],
)
def test_idle_processes_stay_within_the_budget(budget, kept, tmp_path):
    first = block_of(tmp_path, ["random", "greedy"], 2)
    second = replace(first, lineup=2, bots=tuple(replace(b, id=b.id + 2) for b in first.bots))
    with ProcessCache(sandbox(), tmp_path / "bots", budget=budget) as cache:
        reports = [list(cache.play(block)) for block in (first, second)]
    assert len(reports[1][-1].running) == kept
    one, other = ([game.rounds for report in each for game in report.games] for each in reports)
    assert sorted(one) == sorted(other) != []


def test_the_processes_of_a_departed_version_are_ended(tmp_path):
    first = block_of(tmp_path, ["random", "greedy"], 2)
    stays, leaves = first.bots
    second = replace(
        first, lineup=2, bots=(stays, replace(leaves, id=7)), departed=frozenset({leaves.id})
    )
    with ProcessCache(sandbox(), tmp_path / "bots") as cache:
        list(cache.play(first))
        assert list(cache.play(second))[-1].running == {(stays.id, 0), (7, 1)}


def test_a_small_container_shares_a_third_of_its_memory(tmp_path, monkeypatch):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(budgets, "_CONTAINER_LIMITS", [limit])
    limit.write_text(f"{60 << 20}\n")
    assert idle_budget(workers=2).memory == 10 << 20
    limit.write_text("max\n")
    assert 10 << 20 < idle_budget(workers=2).memory <= psutil.virtual_memory().total / 6
