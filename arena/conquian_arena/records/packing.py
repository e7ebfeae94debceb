"""The compact form in which games are passed around and stored.

Leagues keep these bytes, so a form can be added to but never changed.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from conquian import Rules
from conquian._arena import unpack_rounds
from conquian_arena.records.bots import BotVersion, Limits
from conquian_arena.records.games import (
    Configuration,
    Details,
    Forfeit,
    GameRecord,
    Log,
    RoundRecord,
)
from conquian_arena.records.totals import Verdict

SEED_SIZE = 6  # bytes; JSON readers hold only 53 bits exactly


class PackedGame(NamedTuple):
    deal: int  # its number
    id: bytes
    deal_id: bytes
    verdict: Verdict
    forfeit: Forfeit | None
    rounds: bytes
    seeds: bytes
    times: bytes
    logs: dict[int, Log]  # by seat
    strikes: tuple[int, ...] = ()  # the seats with a fault that counts towards suspension
    place: str = ""  # of the forfeit, in the bot's files; it is not stored

    def unpack(
        self, rules: Rules, bots: Sequence[BotVersion], details: Details | None = None
    ) -> GameRecord:
        """The game's full record. Damage raises ValueError or struct.error."""
        if details and any(b.program.bot_class or b.program.parameters_json for b in bots):
            configurations = tuple(
                Configuration(bot.program.bot_class, bot.program.parameters) for bot in bots
            )
            details = details._replace(configurations=configurations)
        return GameRecord(
            id=self.id.hex(),
            deal=self.deal_id.hex(),
            rules=rules,
            bots=tuple(bot.name for bot in bots),
            versions=tuple(bot.version for bot in bots),
            rounds=tuple(map(RoundRecord._make, unpack_rounds(self.rounds, rules.players))),
            winner=self.verdict.winner,
            forfeit=self.forfeit,
            details=details,
        )

    def details(self, sandbox: str, limits: Limits | None) -> Details:
        seeds = unpack_seeds(self.seeds)
        times = unpack_times(self.times, len(seeds))
        return Details(
            sandbox,
            tuple(tuple(time / 1e6 for time in of_seat) for of_seat in times),
            tuple(seeds),
            tuple(self.logs.get(seat, Log()) for seat in range(len(seeds))),
            limits,
        )


def unpack_seeds(data: bytes) -> list[int]:
    return [int.from_bytes(data[at : at + SEED_SIZE]) for at in range(0, len(data), SEED_SIZE)]


def pack_times(times: Sequence[Sequence[int]]) -> bytes:
    """The number of decisions of each seat, then their times in microseconds."""
    numbers = [*map(len, times)]
    for seat_times in times:
        numbers += seat_times
    return struct.pack(f"<{len(numbers)}I", *numbers)


def unpack_times(data: bytes, players: int) -> list[tuple[int, ...]]:
    numbers = struct.unpack_from(f"<{len(data) // 4}I", data)
    times, start = [], players
    for count in numbers[:players]:
        times.append(numbers[start : start + count])
        start += count
    return times
