"""What a review says, and its form in JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from conquian import Move


class Kind(StrEnum):
    """The part of a decision that mattered most."""

    TAKE = "take"  # taking or passing
    MELD = "meld"  # how much to meld
    DISCARD = "discard"
    FORCE = "force"


class Habit(StrEnum):
    """How a move went wrong, in words that follow a bot's name."""

    PASSES_WIN = "passes a winning card"
    PASSES = "passes a card worth taking"
    TAKES = "takes a card better left"
    STOPS_SHORT = "stops short of a win"
    MELDS_LITTLE = "melds too little"
    MELDS_MUCH = "melds too much"
    MELDS_OTHER = "melds the wrong cards"
    THROWS_USEFUL = "throws a card that it needs"
    FEEDS = "feeds the opponent's table"
    THROWS_OTHER = "throws the wrong spare card"
    FORCES = "forces when it does not pay"
    SPARES = "misses a good force"


@dataclass(frozen=True)
class Decision:
    """One real choice. Scores are the mover's: a win is 1, a draw a half and a loss 0."""

    step: int  # an index into the round's moves
    seat: int
    played: Move
    best: Move  # `played` itself, unless another move has a higher estimate
    estimates: Mapping[Move, float]  # of every legal move, the best first
    error: float  # the standard error of `loss`
    kind: Kind
    habit: Habit | None  # only where the move is flagged

    @property
    def expected(self) -> float:
        """The estimated score after the move that was played."""
        return self.estimates[self.played]

    @property
    def loss(self) -> float:
        return round(self.estimates[self.best] - self.expected, 4)

    @property
    def flagged(self) -> bool:
        """The loss is clear of the estimate's own noise."""
        return self.habit is not None

    def to_json(self) -> dict[str, object]:
        return {
            "step": self.step,
            "seat": self.seat,
            "played": str(self.played),
            "best": str(self.best),
            "expected": self.expected,
            "loss": self.loss,
            "error": self.error,
            "flagged": self.flagged,
            "kind": self.kind,
            "habit": self.habit,
            "estimates": {str(move): score for move, score in self.estimates.items()},
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        estimates = {Move.parse(move): float(score) for move, score in fields["estimates"].items()}
        played, best = Move.parse(fields["played"]), Move.parse(fields["best"])
        error = float(fields["error"])
        if not {played, best} <= estimates.keys():
            raise ValueError("a move has no estimate")
        if not all(0 <= number <= 1 for number in (error, *estimates.values())):
            raise ValueError("an estimate is no score")
        return cls(
            step=int(fields["step"]),
            seat=int(fields["seat"]),
            played=played,
            best=best,
            estimates=estimates,
            error=error,
            kind=Kind(fields["kind"]),
            habit=None if fields["habit"] is None else Habit(fields["habit"]),
        )


@dataclass(frozen=True)
class Review:
    game: str  # its id
    decisions: tuple[Decision, ...]  # in the order of play

    def at(self, step: int) -> Decision | None:
        """The decision at this index into the round's moves, if there was a choice."""
        return next((decision for decision in self.decisions if decision.step == step), None)

    def to_json(self) -> dict[str, object]:
        return {"id": self.game, "decisions": [decision.to_json() for decision in self.decisions]}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(fields["id"], tuple(map(Decision.from_json, fields["decisions"])))
