"""The one unit of work, and what comes of it. Local workers and a cluster pass the same values."""

from dataclasses import dataclass
from typing import NamedTuple

from conquian import Rules
from conquian_arena.records.bots import BotVersion, Limits
from conquian_arena.records.packing import PackedGame


class Deal(NamedTuple):
    """The cards and seeds of one game. They come from the league's secret, and do not reveal it."""

    number: int  # counted from 0 within its lineup
    key: bytes  # every pack of the deal follows from it
    seeds: bytes  # the bots', by seat


class StrikeCount(NamedTuple):
    """A version's games since it was last reinstated, and how many count towards suspension."""

    games: int = 0
    strikes: int = 0


class SeatedBot(NamedTuple):
    """Names a process. The protocol promises it that all its games are from one seat."""

    bot: int  # a version's id
    seat: int


@dataclass(frozen=True)
class Block:
    """Some deals for fixed bots in fixed seats."""

    run: str  # names the run, as a cluster's workers serve many
    lineup: int  # its id
    rotation: int
    rules: Rules
    limits: Limits
    bots: tuple[BotVersion, ...]  # by seat
    strikes: tuple[StrikeCount, ...]  # by seat, so that a block can stop once a suspension is due
    deals: tuple[Deal, ...]  # in rising order
    departed: frozenset[int] = frozenset()  # versions whose idle processes will not be used again
    deal_set: int = 0  # if not 0, other lineups are dealt the same cards

    @property
    def processes(self) -> list[SeatedBot]:
        return [SeatedBot(bot.id, seat) for seat, bot in enumerate(self.bots)]


class FailedStart(NamedTuple):
    seat: int
    why: str  # it may quote the bot, so it is never published
    too_slow: bool = False


@dataclass(frozen=True)
class Report:
    """Games of a block that have finished. Once it has `ended`, any others are still to play."""

    games: list[PackedGame]
    sandbox: str
    ended: bool = False
    cannot_start: FailedStart | None = None
    starting: float = 0.0  # seconds that the block spent on starting bots, given at its end
    running: frozenset[SeatedBot] = frozenset()  # the processes that its worker then still has
    lost: bool = False  # its worker died, which is nobody's forfeit
    block: int = 0  # its index among those that were given to the worker together
