from time import thread_time

from conquian_arena.site.reload_pacer import ReloadPacer


def test_a_lone_page_always_reloads_and_a_crowd_takes_turns():
    crowd = ReloadPacer()
    with crowd.serving():
        until = thread_time() + 0.02
        while thread_time() < until:
            pass
    chances = [crowd.poll() for _ in range(200)]
    assert chances[0] == 1 and 0 < chances[-1] < 0.2
