import subprocess
import sys

import psutil

from real_cluster import alive, until

JUDGE = """
import functools, time
from conquian_arena.intake.limited import under_limits
under_limits(functools.partial(time.sleep, 100))
"""


def test_the_unpacker_ends_when_its_judge_is_killed():
    with subprocess.Popen([sys.executable, "-c", JUDGE]) as judge:
        children = until(psutil.Process(judge.pid).children)
        judge.kill()
    try:
        until(lambda: not alive(children), 30)
    finally:
        for child in alive(children):
            child.kill()
