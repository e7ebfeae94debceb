"""The functions and classes that `conquian_arena` exports, and that the commands call."""

from conquian_arena.api.league import League
from conquian_arena.api.one_off import match, tournament
from conquian_arena.api.remote import submit
from conquian_arena.api.reviews import review
from conquian_arena.api.sweeps import sweep
from conquian_arena.author.sweep.report import SweepResult
from conquian_arena.errors import ArenaError, UsageError
from conquian_arena.finals.report import Final
from conquian_arena.league.submissions import Refused
from conquian_arena.records.runs import Progress, RunSummary
from conquian_arena.reports.listing import GameList
from conquian_arena.reports.match import MatchResult
from conquian_arena.reports.replay import Replay
from conquian_arena.reports.standings import Standings

__all__ = [
    "ArenaError",
    "Final",
    "GameList",
    "League",
    "MatchResult",
    "Progress",
    "Refused",
    "Replay",
    "RunSummary",
    "Standings",
    "SweepResult",
    "UsageError",
    "match",
    "review",
    "submit",
    "sweep",
    "tournament",
]
