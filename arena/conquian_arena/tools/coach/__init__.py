"""Estimates what each move was worth, from what its player could know at the time."""

from conquian_arena.tools.coach.judge import review_game
from conquian_arena.tools.coach.kept import keep, saved
from conquian_arena.tools.coach.review import Decision, Habit, Kind, Review

__all__ = ["Decision", "Habit", "Kind", "Review", "keep", "review_game", "saved"]
