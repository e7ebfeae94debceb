"""Who plays, and within which limits."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    move_time: float = 1.0  # seconds for one decision
    start_time: float = 10.0  # seconds from launch until the bot is ready
    memory: int = 1 << 30  # bytes of address space


@dataclass(frozen=True)
class Program:
    """A snapshot of a bot's files, and how to start it: by `entry` or by `command`."""

    digest: str  # SHA-256 of the content, in hex; it names the snapshot's folder
    entry: str = ""  # the Python file that defines the Bot, relative to the snapshot
    command: tuple[str, ...] = ()  # run in the snapshot's folder, for any other language


@dataclass(frozen=True)
class Entrant:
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

    @property
    def playing(self) -> bool:
        return self.current and not self.retired and self.suspension is None
