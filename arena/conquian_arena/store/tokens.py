"""Invitations and sessions. Only a token's hash is kept, so a copy of a league lets nobody in."""

import secrets
import time
from hashlib import sha256
from typing import NamedTuple

from conquian_arena.store.database import Database

_MOST_SESSIONS = 20  # for one person


class Holder(NamedTuple):
    entrant: int | None  # None for the organiser
    is_session: bool


class Tokens:
    def __init__(self, database: Database) -> None:
        self._db = database

    def invite(self, entrant: int | None) -> str:
        """Make an invitation, which replaces all of this person's tokens."""
        with self._db.transaction(write=True):
            self._db.rows("DELETE FROM tokens WHERE entrant IS ?", entrant)
            return self._add(entrant, None)

    def begin_session(self, invitation: str, seconds: float) -> str | None:
        """Make a session's token. Return None unless `invitation` is good."""
        with self._db.transaction(write=True):
            holder = self.holder(invitation)
            if holder is None or holder.is_session:
                return None
            self._db.rows(
                """DELETE FROM tokens WHERE hash IN (
                       SELECT hash FROM tokens WHERE entrant IS ? AND expires
                       ORDER BY expires DESC LIMIT -1 OFFSET ?)""",
                *(holder.entrant, _MOST_SESSIONS - 1),
            )
            return self._add(holder.entrant, time.time() + seconds)

    def holder(self, token: str) -> Holder | None:
        query = "SELECT entrant, expires FROM tokens WHERE hash = ? AND ifnull(expires > ?, true)"
        found = self._db.rows(query, _hash(token), time.time())
        return next((Holder(entrant, expires is not None) for entrant, expires in found), None)

    def revoke(self, token: str) -> None:
        self._db.rows("DELETE FROM tokens WHERE hash = ?", _hash(token))

    def invited(self) -> set[int | None]:
        return {id for (id,) in self._db.rows("SELECT entrant FROM tokens WHERE expires IS NULL")}

    def _add(self, entrant: int | None, expires: float | None) -> str:
        token = secrets.token_hex(20)  # no dash for a spreadsheet or a command to misread
        self._db.rows("INSERT INTO tokens VALUES (?, ?, ?)", _hash(token), entrant, expires)
        return token


def _hash(token: str) -> bytes:
    """A token is too long to guess, so it needs no slow hash."""
    return sha256(token.encode(errors="replace")).digest()
