"""What a final has shown so far. A bot is given by its seed: its place among the finalists."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Tie:
    """Two bots' match in a knockout. With no `second`, it is a bye."""

    first: int | None  # the better seed; None until it is known
    second: int | None
    winner: int | None = None
    games: str = ""  # for `first`, in order: w, d or l
    deals: int = 0
    score: tuple[float, float, float] | None = None  # of `first`, with its 95% interval
    settled_by: str = ""  # "score", "extra deals", "seeding", "suspension" or "bye"
    replay: str | None = None  # the id of its first game


@dataclass
class KnockoutRound:
    name: str
    ties: list[Tie]


@dataclass
class StagePlace:
    """One bot in a round robin, after a stage."""

    bot: int
    still_in: bool
    deals: int
    against_leader: tuple[float, float, float] | None  # its score, with the 95% interval
    beaten_by_leader: bool  # clearly
    replay: str | None  # the id of its first game with the leader


@dataclass
class RoundRobinStage:
    games: int  # so far
    places: list[StagePlace]  # the leader first


@dataclass
class FinalRecord:
    finalists: list[int]  # their versions' ids in the league, by seed
    request: dict[str, object]  # what was asked for, so that asking again resumes it
    knockout: bool
    began: str  # ISO 8601, UTC
    # The last qualifier and the first one out, if the table cannot tell them apart.
    close_call: tuple[int, int] | None = None
    budget: int = 0  # games for a round robin, or deals for each tie of a knockout
    finished: bool = False
    ran_out: float | None = None  # the budget of seconds, if that is what ended it
    slow: list[int] | None = None  # they join a round robin late; None until all are timed
    winner: int | None = None
    clear: bool = False
    circular: bool = False  # every finalist was clearly beaten by another
    stages: list[RoundRobinStage] = field(default_factory=list)  # of a round robin
    rounds: list[KnockoutRound] = field(default_factory=list)  # of a knockout
    suspended: list[int] = field(default_factory=list)
    withdrawn: list[int] = field(default_factory=list)  # out of the league while it was played

    def has_same_field(self, other: "FinalRecord") -> bool:
        """Whether both are of one kind and between the same versions, however those are seeded."""
        return self.knockout == other.knockout and set(self.finalists) == set(other.finalists)


def final_from(fields: dict[str, object]) -> FinalRecord:
    """The reverse of `dataclasses.asdict`, after JSON."""
    values: dict[str, Any] = {"slow": [], **fields}
    values["stages"] = [
        RoundRobinStage(stage["games"], [StagePlace(**place) for place in stage["places"]])
        for stage in values["stages"]
    ]
    values["rounds"] = [
        KnockoutRound(round["name"], [Tie(**tie) for tie in round["ties"]])
        for round in values["rounds"]
    ]
    return FinalRecord(**values)
