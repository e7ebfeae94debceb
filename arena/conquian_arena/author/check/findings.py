"""What `conquian check` finds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from conquian import Rules
from conquian_arena.records.bots import Limits
from conquian_arena.records.games import GameRecord

_NEAR_TIME = 0.5  # of a limit; a slower machine can easily take twice as long
_NEAR_MEMORY = 0.9


@dataclass
class FoundFault:
    """One fault, and how often it or its like came up."""

    kind: str  # a forfeit's kind, or "start"
    message: str
    place: str | None = None  # "file, line N"
    trace: str = ""
    situation: str = ""
    position: str | None = None  # a call of `conquian.position`
    game: GameRecord | None = None
    times: int = 1


@dataclass
class Section:
    """The findings under one set of rules."""

    rules: Rules
    games: int = 0
    positions: dict[str, bool] = field(default_factory=dict)  # whether each was passed
    seconds: list[float] = field(default_factory=list)  # for each answer
    faults: list[FoundFault] = field(default_factory=list)
    # None where it could not be told.
    repeats_alone: bool | None = None
    repeats_interleaved: bool | None = None
    slowed_by: str | None = None  # a failure that comes only when games share a process

    def to_dict(self) -> dict[str, Any]:
        return {
            "rules": self.rules.to_dict(),
            "games": self.games,
            "answers": len(self.seconds),
            "positions": self.positions,
            "repeats_alone": self.repeats_alone,
            "repeats_interleaved": self.repeats_interleaved,
            "slowed_by": self.slowed_by,
        }


@dataclass
class Findings:
    bot: str
    sandbox: str
    limits: Limits
    debuggable: bool  # by `conquian debug`
    in_python: bool = True
    lacking: list[str] = field(default_factory=list)  # imports that the league would not have
    refusals: list[str] = field(default_factory=list)  # by a sandbox, if it was tried with none
    package_problem: str | None = None  # why the league would refuse its requirements
    games_file: Path | None = None  # an export of the games that it forfeited
    sections: list[Section] = field(default_factory=list)
    start_time: float = 0.0  # the longest, in seconds
    memory: int = 0  # the most, in bytes
    resident: int = 0

    @property
    def faults(self) -> list[FoundFault]:
        return [fault for section in self.sections for fault in section.faults]

    @property
    def slowest(self) -> float:
        return max((time for section in self.sections for time in section.seconds), default=0.0)

    @property
    def warnings(self) -> list[str]:
        """What costs no game today. A bot may read the clock, so not repeating is no fault."""
        limits, sections = self.limits, self.sections
        kinds = {fault.kind for fault in self.faults}
        warnings = list(self.refusals)
        if any(section.repeats_alone is False for section in sections):
            warnings.append(
                "It chose differently from the same seed, so `conquian debug` may not bring its "
                "games back. That is to be expected if it reads the clock. Otherwise take its "
                "random numbers from the game's seed: self.rng in Python."
            )
        if any(section.repeats_interleaved is False for section in sections):
            warnings.append(
                "It chose differently once its games were interleaved, as they are in a "
                "tournament. Its games share some state. Keep what belongs to one game on self, "
                "and not in a module or class variable."
            )
        if self.slowest > _NEAR_TIME * limits.move_time and "timeout" not in kinds:
            warnings.append(
                "A decision took over half the time allowed. On a slower machine it may time out."
            )
        if self.start_time > _NEAR_TIME * limits.start_time:
            warnings.append("It took over half the time allowed for starting up.")
        if self.memory > _NEAR_MEMORY * limits.memory and "memory" not in kinds:
            warnings.append("It is close to the memory limit.")
        if failure := next((section.slowed_by for section in sections if section.slowed_by), None):
            warnings.append(
                "It fails when many games share its process, as they do in a tournament. That "
                "costs it no game, but its games are then played one at a time, which slows a "
                "league down. Open files and load data once, at the top of the file. "
                f"The failure: {failure}"
            )
        if self.lacking:
            warnings.append(
                f"The league would lack {', '.join(self.lacking)}, unless its organiser has "
                "installed that for everyone. A bot gets the standard library, NumPy, and what is "
                "both in its requirements.txt and allowed by `packages` in league.toml."
            )
        return warnings + ([self.package_problem] if self.package_problem else [])

    def to_dict(self) -> dict[str, Any]:
        limits = self.limits
        faults = [
            vars(fault) | {"game": fault.game and fault.game.id, "rules": section.rules.to_dict()}
            for section in self.sections
            for fault in section.faults
        ]
        return {
            "bot": self.bot,
            "ok": not faults,
            "sandbox": self.sandbox,
            "faults": faults,
            "games_file": self.games_file and str(self.games_file),
            "lacking": self.lacking,
            "warnings": self.warnings,
            "move_time": {"used": round(self.slowest, 6), "limit": limits.move_time},
            "start_time": {"used": round(self.start_time, 6), "limit": limits.start_time},
            "memory": {"used": self.memory, "limit": limits.memory},
            "checks": [section.to_dict() for section in self.sections],
        }
