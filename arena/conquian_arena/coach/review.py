"""What a review says, and its form in JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from conquian import Move


class Kind(StrEnum):
    """The part of a decision that mattered most."""

    TAKE = "take"  # taking, or passing or drawing instead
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
    # These arise only in rummy.
    DRAWS_ON = "draws instead of going out"
    DRAWS = "draws past a card worth taking"
    TAKES_OVER_DRAW = "takes when a draw is better"
    STAYS_IN = "stops short of going out"
    HOLDS_MELD = "holds back a meld"
    MELDS_SOON = "lays a meld too soon"
    KEEPS_HIGH = "keeps high cards"
    IGNORES_STOCK = "overlooks the known stock"
    FEEDS_NEXT = "feeds the next player"


@dataclass(frozen=True)
class Decision:
    """One real choice. Scores are the mover's in the round, as in `conquian.rl.round_scores`."""

    step: int  # an index into the round's moves
    seat: int
    played: Move
    best: Move  # `played` itself, unless another move has a higher estimate
    estimates: Mapping[Move, float]  # of every legal move, the best first
    error: float  # the standard error of `loss`
    kind: Kind
    habit: Habit | None  # only where the move is flagged
    round: int = 0  # an index into the game's rounds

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
            "round": self.round,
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


@dataclass(frozen=True)
class Review:
    game: str  # its id
    decisions: tuple[Decision, ...]  # in the order of play

    def at(self, step: int, round: int = 0) -> Decision | None:
        """The decision at this index into that round's moves, if there was a choice."""
        return next((d for d in self.decisions if (d.round, d.step) == (round, step)), None)

    def to_json(self) -> dict[str, object]:
        return {"id": self.game, "decisions": [decision.to_json() for decision in self.decisions]}
