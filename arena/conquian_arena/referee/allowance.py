"""How long a reply may take before it is a timeout.

A bot that stops when its `move_time` is up has yet to finish its last step and to reply. A margin
covers that. It may also be caught by a garbage collection, or have a search tree to free, and
neither can be foreseen or cut short. Those take longer the more memory it holds, but less than
the time that it spent filling that memory. So it gets extra time within both of those bounds,
which the referee measures itself and which hold in any language.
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
        self._saved = move_time  # time used within the limits, less the extra time that was taken

    def limit(self, memory: int) -> float:
        """The seconds that the reply in hand may take, now that the process holds `memory`."""
        self._most_memory = max(self._most_memory, memory)
        grown = (self._most_memory - self._first_memory) / 2**20
        return self._usual + min(self._saved, grown * _CLEANUP_PER_MIB)

    def count_start(self, seconds: float) -> None:
        """Count the time that the bot took to load."""
        self._saved += seconds

    def count_reply(self, seconds: float) -> None:
        """Count the time that a reply took. Any extra time in it is used up."""
        extra = max(0.0, seconds - self._usual)
        self._saved = max(0.0, self._saved - extra) + seconds - extra
