"""How a run is going, and how it ended."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from time import monotonic
from typing import Any, NamedTuple

from conquian_arena.records.bots import BotVersion
from conquian_arena.records.games import Forfeit


class RunEnding(StrEnum):
    FINISHED = "finished"  # nothing was left to play
    DECIDED = "decided"  # the schedule had its answer before its cap
    STOPPED = "stopped"  # by the user
    FAILED = "failed"  # by an error


class SlowBot(NamedTuple):
    bot: BotVersion
    share: float  # of the time that is left
    seconds: float  # for a decision


class Progress(NamedTuple):
    done: int  # games, in this run
    total: int
    seconds_left: float | None = None  # None where it cannot be told
    may_stop_early: bool = False  # `total` is only a cap
    slow: tuple[SlowBot, ...] = ()


def counter(total: int, watch: Callable[[Progress], None]) -> Callable[[int], None]:
    """A function to tell how many are done, of `total` games that each take about as long."""
    began = monotonic()
    return lambda done: watch(
        Progress(done, total, (monotonic() - began) * (total / max(done, 1) - 1))
    )


@dataclass
class Forfeits:
    """One bot's forfeits in a run, with the first as an example."""

    game: str  # its id
    first: Forfeit
    place: str | None  # "file, line N"
    count: int = 0


@dataclass
class RunSummary:
    games: int = 0
    seconds: float = 0.0
    ending: RunEnding = RunEnding.FINISHED
    forfeits: dict[BotVersion, Forfeits] = field(default_factory=dict, repr=False)
    suspensions: dict[BotVersion, str] = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "games": self.games,
            "seconds": self.seconds,
            "ending": self.ending.value,
            "forfeits": {bot.name: forfeits.count for bot, forfeits in self.forfeits.items()},
            "suspensions": {bot.name: reason for bot, reason in self.suspensions.items()},
        }
