"""The single values that a league keeps. Each is JSON under a key, and the keys cannot change."""

import json
from typing import Any, Generic, TypedDict, TypeVar

from conquian import Rules
from conquian_arena.store.database import Database

T = TypeVar("T")


class Fact(Generic[T]):
    def __init__(self, database: Database, key: str, default: T) -> None:
        self._db = database
        self._key = key
        self._default = default

    def get(self) -> T:
        text = self._db.value("SELECT value FROM facts WHERE key = ?", self._key)
        value: T | None = None if text is None else json.loads(text)
        return self._default if value is None else value

    def set(self, value: T) -> None:
        self._db.rows("INSERT OR REPLACE INTO facts VALUES (?, ?)", self._key, json.dumps(value))


class Grading(TypedDict):
    """The deals that an assignment is graded on."""

    usual: int  # without --deals: the league's setting when it was first graded
    latest: int  # in the last grades, which feedback repeats


class Facts:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._rules = Fact[dict[str, Any]](db, "rules", {})
        self.secret_fingerprint = Fact(db, "secret", "")
        self.predictable = Fact(db, "predictable", False)  # the secret comes from a seed
        self.has_class_list = Fact(db, "has_class_list", False)
        # The rules, deals, playing bots and suspended bots for which the lineups were planned.
        self.planned_for = Fact[list[Any]](db, "planned_for", [])
        self.final = Fact[dict[str, Any]](db, "final", {})  # its record, if this league is a final
        self.sweep = Fact[dict[str, Any]](db, "sweep", {})  # what was asked, if it is a sweep
        self.paused = Fact(db, "paused", False)
        self.host_address = Fact(db, "host_address", "")  # where the host last listened
        self.link_addresses = Fact[list[str]](db, "link_addresses", [])  # in the invitations made
        # A browser sends a cookie to every port, so each league names its own.
        self.cookie_name = Fact(db, "cookie", "")
        # The bytes of league.toml, in hex. An empty file is a good one.
        self.last_good_settings = Fact[str | None](db, "last_good_settings", None)

    def grading(self, assignment: int) -> Fact[Grading | None]:
        return Fact(self._db, f"grading {assignment}", None)

    def failed_start(self, version: int) -> Fact[str]:
        """Why a version last failed to start. It may quote the bot, so it is never published."""
        return Fact(self._db, f"failed start {version}", "")

    def rules(self) -> Rules:
        """The rules of the stored games."""
        return Rules.from_dict(self._rules.get())

    def set_rules(self, rules: Rules) -> None:
        self._rules.set(rules.to_dict())
