"""What `conquian check` finds."""

from dataclasses import dataclass, field

from conquian import Rules
from conquian_arena.records.bots import Limits
from conquian_arena.records.games import Game

_NEAR_TIME = 0.5  # of a limit; a slower machine can easily take twice as long
_NEAR_MEMORY = 0.9


@dataclass
class Flaw:
    """One fault, and how often it or its like came up."""

    kind: str  # a forfeit's kind, or "start"
    message: str
    place: str | None = None  # "file, line N"
    trace: str = ""
    situation: str = ""
    position: str | None = None  # a call of `conquian.position`
    game: Game | None = None
    times: int = 1


@dataclass
class Section:
    """The findings under one set of rules."""

    rules: Rules
    games: int = 0
    positions: dict[str, bool] = field(default_factory=dict)  # whether each was passed
    seconds: list[float] = field(default_factory=list)  # for each answer
    flaws: list[Flaw] = field(default_factory=list)
    # None where it could not be told.
    repeats_alone: bool | None = None
    repeats_interleaved: bool | None = None


@dataclass
class Findings:
    bot: str
    sandbox: str
    limits: Limits
    sections: list[Section] = field(default_factory=list)
    start_time: float = 0.0  # the longest, in seconds
    address_space: int = 0  # the most, in bytes
    resident: int = 0

    @property
    def flaws(self) -> list[Flaw]:
        return [flaw for section in self.sections for flaw in section.flaws]

    @property
    def slowest(self) -> float:
        return max((time for section in self.sections for time in section.seconds), default=0.0)

    @property
    def warnings(self) -> list[str]:
        """What costs no game today. A bot may read the clock, so not repeating is no fault."""
        limits, sections = self.limits, self.sections
        kinds = {flaw.kind for flaw in self.flaws}
        concerns = {
            "It chose differently from the same seed, so `conquian debug` may not bring its games "
            "back. That is to be expected if it reads the clock. Otherwise take its random "
            "numbers from the game's seed: self.rng in Python.": any(
                section.repeats_alone is False for section in sections
            ),
            "It chose differently once its games were interleaved, as they are in a tournament. "
            "Its games share some state. Keep what belongs to one game on self, and not in a "
            "module or class variable.": any(
                section.repeats_interleaved is False for section in sections
            ),
            "A decision took over half the time allowed. On a slower machine it may time out.": (
                self.slowest > _NEAR_TIME * limits.move_time and "timeout" not in kinds
            ),
            "It took over half the time allowed for starting up.": (
                self.start_time > _NEAR_TIME * limits.start_time
            ),
            "It is close to the memory limit.": (
                self.address_space > _NEAR_MEMORY * limits.memory and "memory" not in kinds
            ),
        }
        return [text for text, holds in concerns.items() if holds]
