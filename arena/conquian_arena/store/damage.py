"""Finds what is wrong with a league's database, such as after an edit by hand."""

import json
from collections.abc import Callable, Iterator

from conquian_arena.records.games import FORFEIT_KINDS
from conquian_arena.records.runs import RunEnding
from conquian_arena.store.assignments import Assignments
from conquian_arena.store.bots import read_program
from conquian_arena.store.database import Database
from conquian_arena.store.entrants import Entrants
from conquian_arena.store.facts import Facts
from conquian_arena.store.games import read_log
from conquian_arena.store.runs import read_limits
from conquian_arena.store.verdicts import valid_codes

_MOST = 5  # rows that are named for each check


def damage(db: Database) -> list[str]:
    """Each check relies on those before it, so only the first that fails is reported."""
    for check in (_file, _types, _json, _references, _values):
        if found := list(check(db)):
            return found
    return []


def _file(db: Database) -> Iterator[str]:
    return (line for (line,) in db.rows(f"PRAGMA integrity_check({_MOST})") if line != "ok")


def _types(db: Database) -> Iterator[str]:
    for (table,) in db.rows("SELECT name FROM sqlite_master WHERE type = 'table'"):
        for column, kind in db.rows("SELECT name, lower(type) FROM pragma_table_info(?)", table):
            quoted = [name.replace('"', '""') for name in (table, column)]
            query = 'SELECT 1 FROM "{}" WHERE typeof("{}") NOT IN (?, \'null\') LIMIT 1'
            if kind and db.rows(query.format(*quoted), kind):
                yield f"{table}.{column} holds a value that is not of the type {kind}."


def _json(db: Database) -> Iterator[str]:
    """Read each row that holds JSON, as the store itself does."""
    readers: dict[str, Callable[..., object]] = {
        "SELECT 'the fact ' || key, value FROM facts": json.loads,
        "SELECT 'the fact rules'": Facts(db).rules,
        """SELECT 'the command of version ' || id || ', or its parameters or packages,',
                  digest, entry, command, class, parameters, packages
           FROM versions""": lambda *row: dict(read_program(*row).parameters),
        "SELECT 'the limits of run ' || id, limits FROM runs": read_limits,
        "SELECT 'a log of game ' || lower(hex(game)), log FROM logs": read_log,
        "SELECT 'what is known of entrant ' || id, id FROM entrants": Entrants(db).get,
        "SELECT 'an assignment'": Assignments(db).all,
        "SELECT 'the people of hand-in ' || id, people FROM hand_ins": json.loads,
    }
    for query, read in readers.items():
        for what, *row in db.stream(query):
            try:
                read(*row)
            except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
                yield f"{what} is not the JSON that it should be."


def _references(db: Database) -> Iterator[str]:
    for table, row, parent, _ in db.rows(f"SELECT * FROM pragma_foreign_key_check LIMIT {_MOST}"):
        yield f"row {row} of {table} refers to a row of {parent} that does not exist."
    for table in ("game_tallies", "deal_tallies"):
        query = f"SELECT DISTINCT lineup FROM {table} WHERE lineup NOT IN (SELECT id FROM lineups)"
        for (lineup,) in db.rows(f"{query} LIMIT {_MOST}"):
            yield f"{table} refers to lineup {lineup}, which does not exist."
    for name, number in db.rows(
        """SELECT name, wanted FROM (SELECT id, name, current AS wanted FROM bots WHERE current
                                     UNION SELECT id, name, 1 FROM bots) b
           WHERE NOT EXISTS (SELECT 1 FROM versions WHERE bot = b.id AND number = wanted)"""
    ):
        yield f"version {number} of {name} does not exist."
    versions = {str(id) for (id,) in db.rows("SELECT id FROM versions")}
    seats = Facts(db).rules().players
    for id, bots in db.stream("SELECT id, bots FROM lineups"):
        if not versions.issuperset(bots.split()) or len(bots.split()) != seats:
            yield f"lineup {id} is not {seats} versions that exist: {bots[:40]!r}."


def _values(db: Database) -> Iterator[str]:
    seats = Facts(db).rules().players
    codes, kinds = valid_codes(seats), str(FORFEIT_KINDS)
    bad_game = f"rotation NOT BETWEEN 0 AND {seats - 1} OR verdict NOT GLOB '[{codes}]'"
    conditions = {
        "games": f"{bad_game} OR kind NOT IN {kinds}",
        "game_tallies": f"{bad_game} OR (kind != '' AND kind NOT IN {kinds}) OR games < 1",
        "deal_tallies": f"verdicts NOT GLOB '{f'[{codes}]' * seats}' OR deals < 1",
        "lineups": "min(planned, reached, games) < 0",
        "runs": f"ending NOT IN {tuple(ending.value for ending in RunEnding)}",
    }
    for table, condition in conditions.items():
        if count := db.value(f"SELECT count(*) FROM {table} WHERE {condition}"):
            yield f"{table} holds an impossible value, in {count:,} of its rows."
