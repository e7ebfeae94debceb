"""A bot's clock: CPU time, plus time asleep or blocked, and never time spent waiting for a CPU."""

from time import monotonic

from conquian_arena.hosting.gauge import Gauge

TICK = 0.01  # seconds between looks at a bot that is thinking
_LONGEST_TICK = 0.05  # of a longer gap we saw nothing, so it is not charged as sleep
_INTERRUPTION = 0.5  # a gap this long means that the referee itself was stopped
_EXCUSES = 2.0  # seconds of sleep put down to our own delays; a bot must not feed on them


class Clock:
    """CPU time is read exactly. Sleep is sampled: a tick counts if no thread wants a CPU."""

    def __init__(self, gauge: Gauge) -> None:
        self._gauge = gauge
        self._cpu = gauge.cpu()
        self.start()

    def start(self) -> None:
        """Begin a turn. It is charged any CPU time that was used since the last one ended."""
        self.interrupted = False
        self._cpu_at_start = self._cpu
        self._looked = monotonic()
        self._watched = self._asleep = self._excused = 0.0

    def read(self, *, waiting: bool) -> float:
        """The seconds charged to this turn. `waiting` says that the bot has yet to reply."""
        now, cpu = monotonic(), self._gauge.cpu()
        gap, worked = now - self._looked, cpu - self._cpu
        self._looked, self._cpu = now, cpu
        self.interrupted |= gap > _INTERRUPTION
        tick = min(gap, _LONGEST_TICK)
        self._watched += tick
        if waiting and worked < 0.9 * tick and not self._gauge.wants_cpu():
            if self._excused < _EXCUSES and self._gauge.waits_on_us():
                self._excused += tick
            else:
                self._asleep += tick
        used = cpu - self._cpu_at_start
        return used + max(0.0, min(self._asleep, self._watched - used))
