"""The ways that a bot's process can fail, their wording, and when they suspend it."""

from conquian._arena import COMPILED
from conquian_arena.records.blocks import StrikeCount
from conquian_arena.records.bots import Limits
from conquian_arena.records.games import ForfeitKind

MAX_THREADS = 64
PLACE_LIMIT = 200  # characters of a place in its files that a bot reports
START_ATTEMPTS = 3
_LEAST_STRIKES = 10


class Fault(Exception):
    """A bot's process is of no further use. Whether that costs it a game is decided in `block`."""

    def __init__(self, kind: ForfeitKind, message: str, *, lingering: bool = False) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.lingering = lingering  # a game that is over may have caused it
        self.external = (
            False  # another program may have caused it, such as the out-of-memory killer
        )
        self.doubtful = False  # the referee was stopped for a while, so its clock proves nothing
        self.trace = ""
        self.place = ""
        self.output = ""


class CannotStart(Exception):
    """A bot did not get as far as playing. The text says why, and may quote the bot."""

    def __init__(self, why: str, *, too_slow: bool = False) -> None:
        super().__init__(why)
        self.too_slow = too_slow


class MissingPackage(CannotStart):
    """It imports what is not there. The text is the `cause`, and advice for this machine's user."""

    def __init__(self, cause: str, package: str, advice: str) -> None:
        super().__init__(f"{cause}. {advice}")
        self.cause, self.package = cause, package


class Stopped(Exception):
    """The run was told to stop. Nothing is scored for the games in flight."""


def too_slow(limits: Limits) -> str:
    advice = "Do less, or stop when the time left runs low."
    if not COMPILED:
        advice = (
            "The engine is not compiled on this machine, so a search is about 100 times slower "
            "than it could be: `conquian doctor` says what to do."
        )
    return (
        f"It took more than its {limits.move_time:g} s for one decision. Time asleep or blocked "
        f"counts too. {advice}"
    )


def too_slow_to_start(limits: Limits) -> str:
    return f"It was not ready within its {limits.start_time:g} s for starting up."


def out_of_memory(limits: Limits) -> Fault:
    return Fault(
        "memory",
        f"It needed more than its {limits.memory >> 20:,} MiB of memory. Keep less, or free it.",
        lingering=True,
    )


def out_of_scratch(size: int, files: int) -> Fault:
    return Fault(
        "memory",
        f"It filled its temporary folder, which holds {size >> 20:,} MiB and {files:,} files. "
        "Write less, or delete the files that it has finished with.",
        lingering=True,
    )


def too_many_threads() -> Fault:
    return Fault(
        "crash",
        f"It was stopped for running more than {MAX_THREADS} threads. They buy no extra time.",
        lingering=True,
    )


def broke_protocol(what: str) -> Fault:
    return Fault("protocol", f"{what} The contract is in arena.proto.", lingering=True)


def suspension(count: StrikeCount, players: int) -> str | None:
    """The reason to suspend a bot that has behaved like this, if there is one."""
    if count.strikes < _LEAST_STRIKES or count.strikes * 4 <= count.games:
        return None
    games = f"{count.strikes:,} of {count.games:,} games"
    if players > 2:
        return f"It had failed in {games}. With {players} players, a forfeit voids the game."
    return (
        f"It had timed out or crashed in {games}, counting running out of memory and breaking the "
        "protocol as crashes."
    )
