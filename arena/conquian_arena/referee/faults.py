"""The ways that a bot's process can fail, their wording, and when they suspend it."""

from conquian_arena.records.bots import Limits
from conquian_arena.records.work import Conduct

MARGIN = 0.02  # seconds beyond move_time for one reply: earlier answers in it, and the transport
MAX_THREADS = 64
START_ATTEMPTS = 3
STRIKE_KINDS = ("timeout", "crash")
_LEAST_STRIKES = 10


class Fault(Exception):
    """A bot's process is of no further use. Whether that costs it a game is decided in `block`."""

    def __init__(self, kind: str, message: str, *, lingering: bool = False) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.lingering = lingering  # a game that is over may have caused it
        self.external = False  # another program may have, such as the out-of-memory killer
        self.doubtful = False  # the referee was stopped for a while, so its clock proves nothing
        self.trace = ""
        self.output = ""


class CannotStart(Exception):
    """A bot did not get as far as playing. The text says why."""


def too_slow(limits: Limits) -> str:
    return (
        f"It took more than its {limits.move_time:g} s for one decision. Time asleep or blocked "
        "counts too. Do less, or stop when the time left runs low."
    )


def out_of_memory(limits: Limits) -> Fault:
    return Fault(
        "memory",
        f"It needed more than its {limits.memory >> 20:,} MiB of memory. Keep less, or free it.",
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


def suspension(conduct: Conduct) -> str | None:
    """The reason to suspend a bot that has behaved like this, if there is one."""
    if conduct.strikes >= _LEAST_STRIKES and conduct.strikes * 4 > conduct.games:
        return f"It had timed out or crashed in {conduct.strikes:,} of {conduct.games:,} games."
    return None
