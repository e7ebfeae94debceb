"""A league's database. All the SQL is in this package."""

from pathlib import Path

from conquian_arena.league.store.bots import Bots
from conquian_arena.league.store.database import Database
from conquian_arena.league.store.games import Games, Selection
from conquian_arena.league.store.results import Results
from conquian_arena.league.store.tables import Table, Tables
from conquian_arena.league.store.tallies import Tallies

__all__ = ["Selection", "Store", "Table"]


class Store:
    """One connection, for one thread. Any number of readers can work beside a run."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.database = database = Database(path, create=create)
        self.bots = Bots(database)
        self.tables = Tables(database)
        self.results = Results(database)
        self.games = Games(database, self.bots, self.tables)
        self.tallies = Tallies(database, self.bots, self.tables)
