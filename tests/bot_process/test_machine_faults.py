"""Limits are the organiser's to set. One that no bot could meet stops the run, and blames none."""

import pytest

from command import conquian, write_bot
from conquian_arena import ArenaError, League, Refused, UsageError, match
from conquian_arena.league.settings import read


@pytest.mark.parametrize(
    ("memory", "start_time", "named"),
    [("64 MiB", "1s", "memory = 64 MiB"), ("1 GiB", "1ms", "start_time = 0.001 s")],
)
def test_a_limit_that_no_bot_can_meet_stops_the_run_and_suspends_nobody(
    memory, start_time, named, tmp_path
):
    league = League.create(tmp_path / "league", deals=2)
    league.submit("random", "greedy")
    path = league.folder / "league.toml"
    path.write_text(f'deals = 2\nmemory = "{memory}"\nstart_time = "{start_time}"\n')
    with pytest.raises(ArenaError, match=f"(?s)Not even the simplest bot.*{named}"):
        league.run(jobs=1)
    assert league.games().rows() == []
    assert {bot["status"] for bot in league.bots().rows()} == {"playing"}


def test_such_a_limit_refuses_no_submission(tmp_path):
    league = League.create(tmp_path / "league", start_time="1ms")
    with pytest.raises(ArenaError, match="no bot is blamed") as raised:
        league.submit(write_bot(tmp_path / "fine.py"))
    assert not isinstance(raised.value, Refused)


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["init", "match random greedy --out league", "tournament random greedy --out league"]
)
def test_flags_set_the_limits(command, tmp_path):
    flags = "--memory", "512MiB", "--start-time", "30s", "--deals", 1
    conquian(*command.split(), *flags, cwd=tmp_path)
    limits = read(tmp_path / "league" / "league.toml").limits
    assert (limits.memory, limits.start_time) == (512 << 20, 30)


@pytest.mark.parametrize(
    ("limit", "why"),
    [({"memory": 512}, "`memory`: .* with its unit"), ({"start_time": "soon"}, "`start_time`: ")],
)
def test_a_limit_that_is_written_wrongly_is_refused(limit, why):
    with pytest.raises(UsageError, match=why):
        match("random", "greedy", **limit)
