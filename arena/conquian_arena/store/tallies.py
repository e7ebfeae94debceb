"""Reads the counts that are kept beside the games.

A value that cannot be right raises an exception, since an array would take it for an index.
"""

import json
from array import array
from typing import Any

import numpy as np

from conquian_arena.records.tallies import DealTallies, GameTallies, Integers, numbered
from conquian_arena.records.totals import Totals, Verdict, recent_versions
from conquian_arena.store.bots import Bots
from conquian_arena.store.database import Database
from conquian_arena.store.facts import Facts
from conquian_arena.store.verdicts import valid_codes, verdict_of


class Tallies:
    def __init__(self, database: Database, bots: Bots) -> None:
        self._db = database
        self._bots = bots

    def totals(self, *, recent: bool = False) -> Totals:
        """`recent` skips the lineups that have none of the `recent_versions`.

        That is enough for the standings and the cards, whose cost then does not grow with age.
        """
        db, facts = self._db, Facts(self._db)
        with db.transaction(write=False):
            rules = facts.rules()
            versions = self._bots.all()
            ids, bots = self._lineups(rules.players)
            if not np.isin(bots, [version.id for version in versions]).all():
                raise ValueError("a lineup's version does not exist")
            among, sandboxes = None, dict(db.rows("SELECT * FROM sandbox_tallies"))
            if recent and len(kept := recent_versions(versions)) < len(versions):
                among = ids[np.isin(bots, [bot.id for bot in kept]).any(axis=0)]
            games = self._games(ids, bots, among)
            return Totals(
                rules=rules,
                versions=versions,
                games=games,
                deals=self._deals(ids, bots, among),
                usage=self._bots.usage(),
                sandboxes=sandboxes,
                predictable=facts.predictable.get(),
                unread_games=0 if among is None else sum(sandboxes.values()) - games.total(),
            )

    def stamp(self) -> int:
        """A number that changes whenever a game is stored or a bot changes, for caches."""
        games = self._db.value("SELECT max(row) FROM games")
        return hash((games, *self._bots.all()))

    def _lineups(self, seats: int) -> tuple[Integers, Integers]:
        """The lineups' ids, and their bots with a row for each place."""
        ids, texts = self._columns("lineups", "id", "bots")
        bots = np.fromstring(" ".join(texts), np.int64, sep=" ").reshape(len(ids), seats)
        return _integers(ids), bots.T

    def _games(self, ids: Integers, bots: Integers, among: Integers | None) -> GameTallies:
        seats = len(bots)
        lineups, rotations, endings, games = self._columns(
            "game_tallies", "lineup", "rotation", "verdict || ' ' || kind", "games", among=among
        )
        rotation = _integers(rotations, least=0, most=seats - 1)
        by_seat = np.stack([np.roll(bots, -turn, axis=0) for turn in range(seats)], axis=1)
        texts, ending = numbered(endings)
        return GameTallies(
            bots=by_seat[:, rotation, _positions(lineups, ids)],
            endings=[_game_ending(text, seats) for text in texts],
            ending=ending,
            counts=_integers(games, least=1),
        )

    def _deals(self, ids: Integers, bots: Integers, among: Integers | None) -> DealTallies:
        lineups, endings, deals = self._columns(
            "deal_tallies", "lineup", "verdicts", "deals", among=among
        )
        texts, ending = numbered(endings)
        return DealTallies(
            bots=bots[:, _positions(lineups, ids)],
            endings=[_verdicts(text, len(bots)) for text in texts],
            ending=ending,
            counts=_integers(deals, least=1),
        )

    def _columns(self, table: str, *columns: str, among: Integers | None = None) -> list[list[Any]]:
        """Whole columns as JSON, which is quicker than a tuple for each row.

        Given `among`, they hold only the rows of the lineups with those ids.
        """
        arrays = ", ".join(f"json_group_array({column})" for column in columns)
        query, values = f"SELECT {arrays} FROM {table}", []
        if among is not None:
            query += " WHERE lineup IN (SELECT value FROM json_each(?))"
            values = [json.dumps(among.tolist())]
        return list(map(json.loads, self._db.rows(query, *values)[0]))


def _integers(values: list[int], *, least: int = 0, most: int = 2**53) -> Integers:
    integers = np.asarray(array("q", values))  # NumPy alone would round a fraction down
    if np.any((integers < least) | (integers > most)):
        raise ValueError(f"a stored number is not from {least} to {most}")
    return integers


def _positions(lineups: list[int], ids: Integers) -> Integers:
    """Where each of `lineups` is among `ids`."""
    wanted, order = _integers(lineups), ids.argsort()
    positions = order[np.searchsorted(ids, wanted, sorter=order)]
    if np.any(ids[positions] != wanted):
        raise ValueError("a tally's lineup does not exist")
    return positions


def _game_ending(text: str, seats: int) -> tuple[Verdict, str | None]:
    code, kind = text.split(" ")
    return _verdict(code, seats), kind or None


def _verdicts(codes: str, seats: int) -> tuple[Verdict, ...]:
    if len(codes) != seats:
        raise ValueError(f"{codes!r} is not a verdict for each rotation")
    return tuple(_verdict(code, seats) for code in codes)


def _verdict(code: str, seats: int) -> Verdict:
    if code not in set(valid_codes(seats)):
        raise ValueError(f"{code!r} is not a verdict")
    return verdict_of(code, seats)
