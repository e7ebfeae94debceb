"""Estimates what each move was worth, from what its player could know at the time."""

from conquian_arena.coach.judge import review_game
from conquian_arena.coach.kept import keep, saved
from conquian_arena.coach.review import Decision, Habit, Kind, Review

__all__ = ["Decision", "Habit", "Kind", "Review", "keep", "review_game", "saved"]
