"""How long a reply may take before it is a timeout.

A bot that stops when its `move_time` is up has yet to finish its last step and to reply. A margin
covers that. It may also be caught by a garbage collection, or have a search tree to free, and
neither can be foreseen or cut short. So it has a reserve, in proportion to the memory it holds.
What it takes from the reserve is earned back by time within its limits, so that it cannot take the
whole at every decision. The referee measures all of this itself, so it holds in any language.
"""

_CLEANUP_PER_MIB = 0.01  # seconds; three times what Python takes over small objects


def margin(move_time: float) -> float:
    """The seconds beyond `move_time` that every reply may take."""
    return 0.02 + move_time / 10


class Allowance:
    """The time for the replies of one process, which held `memory` bytes before its bot loaded."""

    def __init__(self, move_time: float, memory: int) -> None:
        self._usual = move_time + margin(move_time)
        self._first_memory = self._most_memory = memory
        self._owed = 0.0  # seconds taken from the reserve, and not yet earned back

    def limit(self, memory: int) -> float:
        """The seconds that the reply in hand may take, now that the process holds `memory`."""
        self._most_memory = max(self._most_memory, memory)
        reserve = (self._most_memory - self._first_memory) / 2**20 * _CLEANUP_PER_MIB
        return self._usual + max(0.0, reserve - self._owed)

    def count_reply(self, seconds: float) -> None:
        """Count the time that a reply took."""
        within = min(seconds, self._usual)
        extra = seconds - within
        self._owed = max(0.0, self._owed + extra - within)
