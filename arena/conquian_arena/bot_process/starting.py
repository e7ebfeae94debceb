"""Starts a bot, and if it does not start, finds out whether the bot or this machine is at fault."""

import tempfile
from pathlib import Path
from threading import Event

from conquian import Rules
from conquian_arena.bot_process.process import BotProcess
from conquian_arena.errors import MachineFault, argument
from conquian_arena.records.bots import Limits, Program
from conquian_arena.records.units import format_size
from conquian_arena.referee.faults import CannotStart
from conquian_arena.sandbox import Sandbox
from conquian_arena.sandbox.limits import soft_limit

_KNOWN_GOOD = """\
from conquian import Bot

class KnownGood(Bot):
    def choose(self, view):
        return view.moves[0]
"""


def start_bot(
    sandbox: Sandbox,
    program: Program,
    folder: Path,
    rules: Rules,
    limits: Limits,
    stop: Event | None = None,
    attempts: int = 1,
) -> BotProcess:
    """Start the bot, trying up to `attempts` times.

    Raises CannotStart if a known good bot starts after each failure, and MachineFault if not.
    """
    while True:
        try:
            return BotProcess(sandbox, program, folder, rules, limits, stop)
        except CannotStart:
            _start_a_known_good_bot(sandbox, rules, limits, stop)
            if not (attempts := attempts - 1):
                raise


def _start_a_known_good_bot(
    sandbox: Sandbox, rules: Rules, limits: Limits, stop: Event | None
) -> None:
    with tempfile.TemporaryDirectory(prefix="conquian-") as temporary:
        folder = Path(temporary, "bot")
        folder.mkdir()
        (folder / "known_good.py").write_text(_KNOWN_GOOD)
        try:
            BotProcess(sandbox, Program("", "known_good.py"), folder, rules, limits, stop).close()
        except CannotStart as error:
            raise MachineFault(
                f"Not even the simplest bot can start here, so no bot is blamed. {error}\n"
                f"The limits are memory = {format_size(limits.memory)} and start_time = "
                f"{limits.start_time:g} s{_thread_limit()}. Raise whichever is too low: the first "
                f"two are in league.toml, or are {argument('memory')} and {argument('start_time')}."
            ) from None


def _thread_limit() -> str:
    most = soft_limit("RLIMIT_NPROC")
    return "" if most is None else f", with {most:,} threads (ulimit -u)"
