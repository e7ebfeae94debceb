"""Who plays, and within which limits."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

ERASED = "erased:"  # the source of a version whose files and logs have been erased


@dataclass(frozen=True)
class Limits:
    move_time: float = 1.0  # seconds for one decision
    start_time: float = 10.0  # seconds from launch until the bot is ready
    memory: int = 1 << 30  # bytes


class Packages(NamedTuple):
    """What was installed for a bot. Bots with the same `pins` share one snapshot of them."""

    digest: str  # of that snapshot
    pins: tuple[str, ...]  # each as name==version
    platform: str  # the Python and the system that the wheels are for


@dataclass(frozen=True)
class Program:
    """A snapshot of a bot's files, and how to start it: by `entry` or by `command`."""

    digest: str  # SHA-256 of the content, in hex; it names the snapshot's folder
    entry: str = ""  # the Python file that defines the Bot, relative to the snapshot
    command: tuple[str, ...] = ()  # run in the snapshot's folder, for any other language
    bot_class: str = ""  # the Bot's name, if `entry` defines several
    parameters_json: str = ""  # see records/parameters.py
    packages: Packages | None = None

    @property
    def parameters(self) -> dict[str, Any]:
        parameters: dict[str, Any] = json.loads(self.parameters_json or "{}")
        return parameters

    @property
    def snapshots(self) -> "list[Program]":
        """Each snapshot that it needs, with only what goes into its digest."""
        own = Program(self.digest, self.entry, self.command)
        return [own, Program(self.packages.digest)] if self.packages else [own]


@dataclass(frozen=True)
class BotVersion:
    """One version of a bot in a league. Games and ratings belong to versions."""

    id: int
    name: str
    version: int
    program: Program
    source: str = ""  # the absolute path that was submitted, or "example:NAME"
    submitted: str = ""  # ISO 8601, UTC
    current: bool = True
    retired: bool = False
    suspension: str | None = None  # the reason; it may quote the bot
    deal_name: str | None = None  # what its deals follow from, where that is not its name
    entrant: int | None = None  # its owner's id; `name` is then the owner's alias
    id_name: str | None = None  # what its games' ids follow from, where that is not its name

    @property
    def in_process(self) -> bool:
        """It was an object in the program that played it, so the league has no copy of it."""
        return not (self.program.entry or self.program.command)

    @property
    def erased(self) -> bool:
        """Only its games are left. Like an object's, they have no files behind them."""
        return self.source == ERASED

    @property
    def is_example(self) -> bool:
        return self.source.startswith("example:")

    @property
    def playing(self) -> bool:
        return self.current and not self.retired and self.suspension is None
