"""Plays blocks on this machine, and reports their games as they finish."""

from collections.abc import Callable, Iterator
from functools import partial
from time import monotonic

from conquian_arena.records.blocks import Block, FailedStart, Report
from conquian_arena.records.packing import PackedGame
from conquian_arena.referee.block import BlockReferee
from conquian_arena.referee.dealing import Ids
from conquian_arena.referee.faults import CannotStart, Stopped
from conquian_arena.referee.seat import Seat

_REPORT_EVERY = 0.2  # seconds


def play_block(
    block: Block, open_seat: Callable[[Block, int], Seat], sandbox: str
) -> Iterator[Report]:
    """The last report has `ended` set."""
    games: list[PackedGame] = []
    cannot_start, starting, reported = None, 0.0, monotonic()

    def timed(seat: int) -> Seat:
        nonlocal cannot_start, starting
        began = monotonic()
        try:
            return open_seat(block, seat)
        except CannotStart as error:
            cannot_start = FailedStart(seat, str(error), error.too_slow)
            raise
        finally:
            starting += monotonic() - began

    report = partial(Report, sandbox=sandbox)
    ids = Ids(block.rules, block.bots, block.deal_set)
    try:
        for finished in BlockReferee(block.rules, block.deals, ids, timed, block.strikes).play():
            games += finished
            if games and monotonic() - reported > _REPORT_EVERY:
                yield report(games)
                games, reported = [], monotonic()
    except (CannotStart, Stopped):
        pass
    yield report(games, ended=True, cannot_start=cannot_start, starting=starting)
