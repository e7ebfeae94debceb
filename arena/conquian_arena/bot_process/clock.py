"""A bot's clock: CPU time, plus time asleep or blocked, and never time spent waiting for a CPU."""

from time import monotonic

from conquian_arena.bot_process.monitor import ProcessMonitor

TICK = 0.01  # seconds between samples of a bot that is thinking
_LONGEST_TICK = 0.05  # at most this much of a gap between two samples is charged as sleep
_INTERRUPTION = 0.5  # a gap this long means that the referee itself was stopped
# At most this much sleep is excused as the referee's delay, or a bot could stall for free.
_MOST_EXCUSED = 2.0


class Clock:
    """CPU time is read exactly. Sleep is sampled, and counts only if no thread wants a CPU."""

    def __init__(self, monitor: ProcessMonitor) -> None:
        self._monitor = monitor
        self._cpu = monitor.cpu()
        self.start()

    def start(self) -> None:
        """Begin a turn. It is charged any CPU time that was used since the last one ended."""
        self._monitor.begin_turn()
        self.interrupted = False
        self._cpu_at_start = self._cpu
        self._last_sample = monotonic()
        self._asleep = self._excused = 0.0

    def read(self, *, waiting: bool) -> float:
        """The seconds charged to this turn. `waiting` says that the bot has yet to reply."""
        now, cpu = monotonic(), self._monitor.cpu()
        gap, worked = now - self._last_sample, cpu - self._cpu
        self._last_sample, self._cpu = now, cpu
        self.interrupted |= gap > _INTERRUPTION
        if waiting and worked < 0.9 * gap:
            self._asleep += self._sleep_in(gap, worked)
        return cpu - self._cpu_at_start + self._asleep

    def _sleep_in(self, gap: float, worked: float) -> float:
        """The part of the time since the last sample that it neither ran nor waited for a CPU."""
        if self._monitor.wants_cpu():  # the kernel adds a wait to its account only once it ends
            return 0.0
        own_wait, referees_wait = self._monitor.waited()
        idle = min(max(0.0, gap - worked - own_wait), _LONGEST_TICK)
        excused = idle if self._monitor.referee_is_busy() else min(idle, referees_wait)
        excused = min(excused, _MOST_EXCUSED - self._excused)
        self._excused += excused
        return idle - excused
