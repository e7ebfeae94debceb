"""Plays blocks on this machine, and reports their games as they finish."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from time import monotonic
from typing import NamedTuple

from conquian_arena.records.blocks import Block, Deal, FailedStart, Report, SeatedBot
from conquian_arena.records.packing import PackedGame
from conquian_arena.referee.block import BlockReferee, Seating
from conquian_arena.referee.dealing import Ids
from conquian_arena.referee.faults import CannotStart, Stopped
from conquian_arena.referee.seat import Seat

_REPORT_EVERY = 0.2  # seconds


class Role(NamedTuple):
    """What one process is to play: a seat of this block, and perhaps seats of others."""

    block_index: int
    block: Block
    seat: int
    deals: list[Deal]  # of all those blocks


def play_blocks(
    blocks: Mapping[int, Block], open_seat: Callable[[Role], Seat], sandbox: str
) -> Iterator[Report]:
    """Play blocks of one run together, given by index. Each one's last report has `ended` set."""
    roles, seatings = _cast(blocks)
    indexes = list(blocks)
    games: defaultdict[int, list[PackedGame]] = defaultdict(list)
    cannot_start: dict[int, FailedStart] = {}
    starting: defaultdict[int, float] = defaultdict(float)

    def timed(player: int) -> Seat:
        role, began = roles[player], monotonic()
        try:
            return open_seat(role)
        except CannotStart as error:
            cannot_start[role.block_index] = FailedStart(role.seat, str(error), error.too_slow)
            raise
        finally:
            starting[role.block_index] += monotonic() - began

    rules, strikes = roles[0].block.rules, [role.block.strikes[role.seat] for role in roles]
    reported = monotonic()
    try:
        for finished in BlockReferee(rules, seatings, timed, strikes).play():
            for number, game in finished:
                games[indexes[number]].append(game)
            if games and monotonic() - reported > _REPORT_EVERY:
                for index in list(games):
                    yield Report(games.pop(index), sandbox, block=index)
                reported = monotonic()
    except (CannotStart, Stopped):
        pass
    for index in blocks:
        failed = cannot_start.get(index)
        yield Report(games[index], sandbox, True, failed, starting[index], block=index)


def _cast(blocks: Mapping[int, Block]) -> tuple[list[Role], list[Seating]]:
    """The role of each process that the blocks need, and the blocks in terms of those roles."""
    numbers: dict[SeatedBot, int] = {}
    roles: list[Role] = []
    seatings = []
    for index, block in blocks.items():
        for seat, process in enumerate(block.processes):
            if process not in numbers:
                numbers[process] = len(roles)
                roles.append(Role(index, block, seat, []))
            roles[numbers[process]].deals.extend(block.deals)
        ids = Ids(block.rules, block.bots, block.deal_set)
        seatings.append(Seating(block.deals, ids, [numbers[each] for each in block.processes]))
    return roles, seatings
