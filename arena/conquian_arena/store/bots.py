"""Bots and their versions."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from conquian_arena.records.blocks import StrikeCount
from conquian_arena.records.bots import BotVersion, Packages, Program
from conquian_arena.records.entrants import Audience
from conquian_arena.records.totals import Usage
from conquian_arena.store.database import Database

# A bot's stored name never changes, since its cards and ids follow from it. An entrant's bot is
# shown under another, and is out of play if its owner is, or if its owner's team has a bot.
_VERSIONS = """
    SELECT v.id, b.name, number, source, submitted, number = b.current,
           b.retired OR e.disqualified OR e.removed OR t.disqualified OR tb.current > 0
               OR (e.is_team AND NOT EXISTS (
                   SELECT 1 FROM entrants WHERE team = e.id AND NOT removed)),
           suspension, deal_name, e.id, {} AS shown,
           digest, v.entry, command, class, parameters, packages
    FROM versions v JOIN bots b ON b.id = v.bot
    LEFT JOIN entrants e ON e.bot = b.key LEFT JOIN entrants t ON t.id = e.team
    LEFT JOIN bots tb ON tb.key = t.bot
"""
_REAL_NAME = """
    CASE WHEN e.name IN (SELECT name FROM entrants GROUP BY name HAVING count(*) > 1
                         UNION SELECT name FROM bots)
    THEN e.name || ' (' || e.alias || ')' ELSE e.name END
"""


class Bots:
    def __init__(self, database: Database, audience: Audience) -> None:
        self._db = database
        self.audience = audience

    def all(self) -> list[BotVersion]:
        """Every version of every bot, by name and then by number."""
        return self._select("ORDER BY coalesce(lower(shown), b.key), number")

    def versions(self, key: str) -> list[BotVersion]:
        return self._select("WHERE b.key = ? ORDER BY number", key)

    def __contains__(self, key: object) -> bool:
        return bool(self._db.rows("SELECT 1 FROM bots WHERE key = ?", key))

    def with_packages(self) -> list[Program]:
        return [bot.program for bot in self._select("WHERE packages != 'null'")]

    def retired_keys(self) -> set[str]:
        """Of the bots that the organiser has retired, whatever has become of their owners."""
        return {key for (key,) in self._db.rows("SELECT key FROM bots WHERE retired")}

    def keys(self) -> set[str]:
        return {key for (key,) in self._db.rows("SELECT key FROM bots")}

    def digests(self) -> set[str]:
        """The digest of every snapshot that a version needs."""
        return {snapshot.digest for bot in self.all() for snapshot in bot.program.snapshots}

    def add(
        self, key: str, name: str, program: Program, source: str, deal_name: str | None = None
    ) -> BotVersion:
        """Store a new version, and make it the bot's current one."""
        with self._db.transaction(write=True):
            number = len(self.versions(key)) + 1
            self._db.rows(
                """INSERT INTO bots (key, name, current) VALUES (?, ?, ?)
                   ON CONFLICT (key) DO UPDATE SET current = excluded.current""",
                *(key, name, number),
            )
            self._db.rows(
                """INSERT INTO versions
                       (bot, number, class, parameters, packages, digest, entry, command, source,
                        submitted, deal_name)
                   SELECT id, current, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM bots WHERE key = ?""",
                *(program.bot_class, program.parameters_json, json.dumps(program.packages)),
                *(program.digest, program.entry, json.dumps(program.command), source),
                *(datetime.now(UTC).isoformat(timespec="seconds"), deal_name, key),
            )
            return self.versions(key)[-1]

    def add_again(self, bot: BotVersion) -> BotVersion:
        """Store a new version with the files of `bot`, which the public's copy of it hides."""
        whole = self.whole(bot)
        key = self._db.value(
            "SELECT key FROM bots WHERE id = (SELECT bot FROM versions WHERE id = ?)", bot.id
        )
        return self.add(key, whole.name, whole.program, whole.source)

    def have_same_program(self, one: BotVersion, other: BotVersion) -> bool:
        return self.whole(one).program == self.whole(other).program

    def whole(self, bot: BotVersion) -> BotVersion:
        """The version with its files, whatever the audience."""
        return self._read("WHERE v.id = ?", bot.id)[0]

    def make_current(self, bot: BotVersion) -> None:
        self._set_bot(bot, "current", bot.version)

    def set_current(self, key: str, number: int) -> None:
        """With 0, no version plays: none of its entrant's hand-ins counts."""
        statement = "UPDATE bots SET current = ?1 WHERE key = ?2 AND current != ?1"
        self._db.rows(statement, number, key)

    def reinstate(self, bot: BotVersion) -> None:
        """Undo the bot's retirement, and lift this version's suspension."""
        with self._db.transaction(write=True):
            self._set_bot(bot, "retired", False)
            self.lift_suspension(bot)

    def lift_suspension(self, bot: BotVersion) -> None:
        self._db.rows(
            """UPDATE versions SET suspension = NULL, games = 0, strikes = 0
               WHERE id = ? AND suspension IS NOT NULL""",
            bot.id,
        )

    def set_source(self, bot: BotVersion, source: str) -> None:
        self._db.rows("UPDATE versions SET source = ? WHERE id = ?", source, bot.id)

    def deal_as(self, bot: BotVersion, other: BotVersion) -> None:
        """Give `bot` the cards that `other` gets. They must never meet."""
        name = other.deal_name or other.name
        self._db.rows("UPDATE versions SET deal_name = ? WHERE id = ?", name, bot.id)

    def retire(self, bot: BotVersion) -> None:
        self._set_bot(bot, "retired", True)

    def suspend(self, bot: BotVersion, reason: str) -> None:
        self._db.rows("UPDATE versions SET suspension = ? WHERE id = ?", reason, bot.id)

    def strikes(self, bot: BotVersion) -> StrikeCount:
        query = "SELECT games, strikes FROM versions WHERE id = ?"
        return StrikeCount(*self._db.rows(query, bot.id)[0])

    def usage(self) -> dict[int, Usage]:
        rows = self._db.rows("SELECT id, decisions, microseconds, longest FROM versions")
        return {id: Usage(count, total / 1e6, longest / 1e6) for id, count, total, longest in rows}

    def _set_bot(self, bot: BotVersion, column: str, value: int) -> None:
        statement = (
            f"UPDATE bots SET {column} = ? WHERE id = (SELECT bot FROM versions WHERE id = ?)"
        )
        self._db.rows(statement, value, bot.id)

    def _select(self, clause: str, *values: object) -> list[BotVersion]:
        versions = self._read(clause, *values)
        return list(map(_for_public, versions)) if self.audience == "public" else versions

    def _read(self, clause: str, *values: object) -> list[BotVersion]:
        query = _VERSIONS.format(_REAL_NAME if self.audience == "named" else "e.alias") + clause
        return [_version(*row) for row in self._db.rows(query, *values)]


def _for_public(bot: BotVersion) -> BotVersion:
    """Hide an entrant's files, which are often named after them. The result cannot be started."""
    if bot.entrant is None or bot.is_example or bot.in_process:
        return bot
    return replace(bot, source="", program=Program(bot.program.digest, entry="hidden"))


def _version(id: int, name: str, number: int, *rest: Any) -> BotVersion:
    source, submitted, current, retired, suspension, deal_name, entrant, shown, *program = rest
    hidden_name = name if shown else None
    return BotVersion(
        id=id,
        name=shown or name,
        version=number,
        program=read_program(*program),
        source=source,
        submitted=submitted,
        current=bool(current),
        retired=bool(retired),
        suspension=suspension,
        deal_name=deal_name or hidden_name,
        entrant=entrant,
        id_name=hidden_name,
    )


def read_program(
    digest: str, entry: str, command: str, bot_class: str, parameters: str, packages: str
) -> Program:
    installed = json.loads(packages)
    installed = installed and Packages(installed[0], tuple(installed[1]), installed[2])
    return Program(digest, entry, tuple(json.loads(command)), bot_class, parameters, installed)
