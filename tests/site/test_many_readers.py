"""No reader of a live site waits for another."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from conquian_arena.site import latest, live
from conquian_arena.site.latest import Latest, PageCache
from conquian_arena.site.live import LiveSite


@pytest.mark.parametrize("in_background", [False, True])
def test_the_last_value_is_given_while_a_newer_one_is_read(monkeypatch, in_background):
    monkeypatch.setattr(latest, "_QUICK", -1 if in_background else 60)
    source, reading, finish = ["old"], Event(), Event()

    def read(last):
        if last:
            reading.set()
            assert finish.wait(60)
        return source[0]

    value = Latest(read, signs=lambda: source[0])
    assert (value.get(), value.is_behind) == ("old", False)
    source[0] = "new"
    with ThreadPoolExecutor(1) as threads:
        first = threads.submit(value.get)
        assert reading.wait(60)
        assert (value.get(), value.is_behind) == ("old", True)
        if in_background:
            assert first.result() == "old"
        finish.set()
    with value._reading:
        assert (value.get(), value.is_behind) == ("new", False)


def test_a_slow_page_holds_up_no_other_and_is_rendered_once():
    cache, rendering, finish, renders = PageCache(), Event(), Event(), []

    def slow():
        renders.append("slow")
        rendering.set()
        assert finish.wait(60)
        return "slow"

    with ThreadPoolExecutor(3) as threads:
        readers = [threads.submit(cache.get, 1, slow) for _ in range(3)]
        assert rendering.wait(60)
        assert cache.get(2, lambda: "quick") == "quick"
        finish.set()
    assert ([reader.result() for reader in readers], renders) == (["slow"] * 3, ["slow"])


def test_a_poll_and_a_repeated_page_leave_the_database_shut(league, monkeypatch):
    monkeypatch.setattr(latest, "_LOOK_EVERY", 600)
    site = LiveSite(league, "T")
    before = site.status(), site.bot("1", page=1, only="")
    monkeypatch.setattr(live, "LeagueFolder", None)
    assert (site.status(), site.bot("1", page=1, only="")) == before
