"""How many worker processes a run starts."""

import math
from unittest.mock import Mock

import pytest

from conquian_arena import match
from conquian_arena.workers import local


@pytest.mark.parametrize(("short_run", "workers"), [(math.inf, 2), (0.0, 3)])
def test_only_a_run_that_lasts_starts_all_its_workers(short_run, workers, monkeypatch, tmp_path):
    monkeypatch.setattr(local, "_SHORT_RUN", short_run)
    monkeypatch.setattr(local, "_Worker", started := Mock(wraps=local._Worker))
    result = match("random", "greedy", deals=12, jobs=3, out=tmp_path / "match")
    assert result.run.games == 24
    assert started.call_count == workers
