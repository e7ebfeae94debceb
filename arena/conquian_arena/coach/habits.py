"""A bot's habits: its flagged decisions over a sample of games, added up by what went wrong."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from conquian_arena.coach.review import Decision, Habit, Kind, Review


class Cost(NamedTuple):
    """What one habit costs, and the decision at which it cost the most."""

    habit: Habit
    times: int
    per_game: float
    game: str
    worst: Decision

    @property
    def kind(self) -> Kind:
        return self.worst.kind

    def to_json(self) -> dict[str, object]:
        return {
            "kind": self.kind,
            "habit": self.habit,
            "times": self.times,
            "loss_per_game": round(self.per_game, 4),
            "example": {"id": self.game, **self.worst.to_json()},
        }


@dataclass(frozen=True)
class Habits:
    games: int
    decisions: int
    average_loss: float  # over every decision, flagged or not
    error: float | None  # its standard error, taking games as the unit; None with too few
    costs: tuple[Cost, ...]  # the costliest first

    def to_json(self) -> dict[str, object]:
        return {
            "games": self.games,
            "decisions": self.decisions,
            "average_loss": round(self.average_loss, 4),
            "average_loss_error": self.error and round(self.error, 4),
            "habits": [cost.to_json() for cost in self.costs],
        }


def habits(reviews: Iterable[Review]) -> Habits:
    """Add up reviews that hold the decisions of one bot alone."""
    games = []
    flagged: defaultdict[Habit, list[tuple[str, Decision]]] = defaultdict(list)
    for review in reviews:
        games.append((sum(decision.loss for decision in review.decisions), len(review.decisions)))
        for decision in review.decisions:
            if decision.habit:
                flagged[decision.habit].append((review.game, decision))

    costs = []
    for habit, found in flagged.items():
        game, worst = max(found, key=lambda pair: pair[1].loss)
        per_game = sum(decision.loss for _, decision in found) / len(games)
        costs.append(Cost(habit, len(found), per_game, game, worst))
    costs.sort(key=lambda cost: -cost.per_game)

    decisions = sum(count for _, count in games)
    average = sum(loss for loss, _ in games) / max(decisions, 1)
    error = None
    if len(games) > 1 and decisions:
        scatter = statistics.stdev(loss - average * count for loss, count in games)
        error = scatter * math.sqrt(len(games)) / decisions
    return Habits(len(games), decisions, average, error, tuple(costs))
