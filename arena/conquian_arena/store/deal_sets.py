"""The sets of deals that an assignment's bots are graded on.

A set is dealt to every version that arrives until its games are first shown, and is secret for
that long. Later versions get the assignment's next set.
"""

from conquian_arena.store.database import Database

_SECRET = """SELECT 1 FROM games JOIN lineups ON lineups.id = lineup
             JOIN deal_sets ON deal_sets.id = deal_set WHERE last_version IS NULL"""


class DealSets:
    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, assignment: int) -> set[int]:
        rows = self._db.rows("SELECT id FROM deal_sets WHERE assignment = ?", assignment)
        return {id for (id,) in rows}

    def for_version(self, assignment: int, version: int) -> int:
        """The id of the first set that was still secret when the version arrived. It may be new."""
        query = """SELECT min(id) FROM deal_sets
                   WHERE assignment = ? AND (last_version IS NULL OR last_version >= ?)"""
        with self._db.transaction(write=True):
            if self._db.value(query, assignment, version) is None:
                self._db.rows("INSERT INTO deal_sets (assignment) VALUES (?)", assignment)
            return int(self._db.value(query, assignment, version))

    def is_secret(self, game: str) -> bool:
        """Whether the cards of the game with this id would be dealt to a version that came now."""
        return bool(self._db.rows(f"{_SECRET} AND games.id = ?", bytes.fromhex(game)))

    def reveal(self, assignment: int | None = None) -> None:
        """Let the games of one assignment, or of all, be shown. A read-only league keeps them."""
        secret = self._db.rows(
            """SELECT id FROM deal_sets
               WHERE last_version IS NULL AND assignment = coalesce(?, assignment)
                   AND id IN (SELECT deal_set FROM lineups WHERE games)""",
            assignment,
        )
        if secret and not self._db.read_only:
            with self._db.transaction(write=True):
                self._db.each(
                    """UPDATE deal_sets SET last_version = (SELECT max(id) FROM versions)
                       WHERE id = ? AND last_version IS NULL""",
                    secret,
                )
