"""The referee ends a bot that holds more than its due, where the kernel would let it."""

import sys

import pytest

from conquian import Rules
from conquian_arena.bot_process.process import BotProcess
from conquian_arena.records.bots import Limits, Program
from conquian_arena.referee.faults import CannotStart
from conquian_arena.sandbox import choose

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the back ends need Linux")

HOARDS = {
    "96 MiB of memory": "kept = mmap.mmap(-1, 100 << 20)",
    "1,024 files": "for name in range(1100): os.symlink('.', f'{os.environ[\"HOME\"]}/{name}')",
}


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
@pytest.mark.parametrize("limit", HOARDS)
def test_a_hoarder_is_told_which_limit_it_passed(tmp_path, sandbox, limit):
    (tmp_path / "bot.py").write_text(f"import mmap, os, time\n{HOARDS[limit]}\ntime.sleep(60)")
    with pytest.raises(CannotStart, match=limit):
        BotProcess(
            choose(sandbox),
            Program("", "bot.py"),
            tmp_path,
            Rules.classic(),
            Limits(memory=96 << 20),
        )
