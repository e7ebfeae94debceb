"""Plays blocks between real, sandboxed processes, with no league around them."""

from functools import cache

import psutil
import pytest

from conquian import Rules
from conquian_arena.errors import ArenaError
from conquian_arena.intake import take
from conquian_arena.records.blocks import Block, StrikeCount
from conquian_arena.records.bots import BotVersion, Limits
from conquian_arena.referee.dealing import deal_names
from conquian_arena.referee.dealing import deals as dealt
from conquian_arena.sandbox import choose
from conquian_arena.workers.process_cache import ProcessCache

CLASSIC, LIMITS = Rules.classic(), Limits()


@cache
def sandbox(name="auto"):
    try:
        return choose(name)
    except ArenaError as error:
        pytest.skip(str(error))


def block_of(folder, bots, deals, *, rules=CLASSIC, limits=LIMITS):
    """The deals depend on the seats' numbers alone, so any two blocks can be compared."""
    programs = [
        take(str(bot), folder / "bots", max_bytes=10**6, max_files=9).program for bot in bots
    ]
    seats = tuple(BotVersion(seat, str(seat), 1, program) for seat, program in enumerate(programs))
    deals = range(deals) if isinstance(deals, int) else deals
    conduct = (StrikeCount(),) * len(seats)
    return Block(
        "run", 1, 0, rules, limits, seats, conduct, dealt(b"test", deal_names(seats), 0, deals)
    )


def reports_of(folder, block, back_end="auto"):
    box = sandbox(back_end)
    try:
        box.admit(block.bots[0].program)
    except ArenaError as error:
        pytest.skip(str(error))
    before = set(psutil.Process().children(recursive=True))
    with ProcessCache(box, folder / "bots") as host:
        reports = list(host.play(block))
    assert set(psutil.Process().children(recursive=True)) <= before
    return reports


def play(folder, bots, deals, *, back_end="auto", **options):
    """The games, in order of deal."""
    reports = reports_of(folder, block_of(folder, bots, deals, **options), back_end)
    return sorted(game for report in reports for game in report.games)
