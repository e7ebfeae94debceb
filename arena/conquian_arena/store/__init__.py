"""A league's database. All the SQL is in this package."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from conquian_arena.records.entrants import Audience
from conquian_arena.store.assignments import Assignments
from conquian_arena.store.batches import Batches
from conquian_arena.store.bots import Bots
from conquian_arena.store.database import Database
from conquian_arena.store.deal_sets import DealSets
from conquian_arena.store.entrants import Entrants
from conquian_arena.store.facts import Facts
from conquian_arena.store.games import Games, Selection
from conquian_arena.store.hand_ins import HandIns
from conquian_arena.store.history import History
from conquian_arena.store.lineups import Lineup, Lineups
from conquian_arena.store.results import Results, Stored
from conquian_arena.store.runs import Runs
from conquian_arena.store.tokens import Tokens
from conquian_arena.store.uploads import Uploads

if TYPE_CHECKING:
    from conquian_arena.store.tallies import Tallies

__all__ = ["Lineup", "Selection", "Store", "Stored"]


class Store:
    """One connection, for one thread. Any number of readers can work beside a run."""

    def __init__(
        self, path: Path, *, create: bool = False, audience: Audience = "organiser"
    ) -> None:
        self.database = database = Database(path, create=create)
        self.facts = Facts(database)
        self.bots = Bots(database, audience)
        self.entrants = Entrants(database)
        self.assignments = Assignments(database)
        self.hand_ins = HandIns(database)
        self.batches = Batches(database)
        self.lineups = Lineups(database)
        self.deal_sets = DealSets(database)
        self.runs = Runs(database)
        self.results = Results(database)
        self.games = Games(database, self.bots, self.lineups, self.runs)
        self.history = History(database, self.bots)
        self.tokens = Tokens(database)
        self.uploads = Uploads(database)

    @cached_property
    def tallies(self) -> "Tallies":
        from conquian_arena.store.tallies import Tallies  # NumPy is slow to import

        return Tallies(self.database, self.bots)
