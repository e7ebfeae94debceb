"""How a run is going, and how it ended."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from conquian_arena.records.bots import BotVersion
from conquian_arena.records.countdown import Countdown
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


@dataclass(frozen=True)
class SprtResult:
    """Where a sequential test stands."""

    decision: Literal["H0", "H1"] | None  # H1 if the gain is shown, H0 if it is ruled out
    llr: float
    bound: float
    elo0: float
    elo1: float
    deals: int
    counts: list[int]  # deals by the first bot's points, to the nearest ½
    score: float | None  # the first bot's share of the points in those deals

    def counts_in_words(self) -> str:
        counts = " | ".join(f"{deals:,}" for deals in self.counts)
        return f"{counts} (by points, from 0 to {len(self.counts) // 2} in halves)"


class Progress(NamedTuple):
    done: int  # games, in this run
    total: int
    seconds_left: float | None = None  # None where it cannot be told
    may_stop_early: bool = False  # `total` and `seconds_left` are only caps
    slow: tuple[SlowBot, ...] = ()
    sprt: SprtResult | None = None


def counter(total: int, watch: Callable[[Progress], None]) -> Callable[[int], None]:
    """A function to tell how many are done, of `total` games that each take about as long."""
    countdown = Countdown()

    def tell(done: int) -> None:
        left = countdown.seconds_left(lambda seconds, more: (total - done) * seconds / more, done)
        watch(Progress(done, total, left))

    return tell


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
