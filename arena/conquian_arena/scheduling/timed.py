"""A round robin that deepens for as long as there is time, with every pairing kept level."""

from collections.abc import Container, Sequence
from time import monotonic

from conquian import Rules
from conquian_arena.records.blocks import Block, SeatedBot
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.runs import Progress
from conquian_arena.scheduling.round_robin import RoundRobin
from conquian_arena.scheduling.schedule import PlannedBlock
from conquian_arena.scheduling.seating import Group
from conquian_arena.store import Store, Stored

_STEP_SHARE = 0.6  # of the time left, since a step may go slower than the one before


class TimedRoundRobin(RoundRobin):
    """It ends early if one more deal for each pairing would not fit."""

    def __init__(
        self,
        store: Store,
        rules: Rules,
        most_deals: int,
        groups: Sequence[Group] | None,
        seconds: float,
        among: Container[int] | None = None,
    ) -> None:
        self.level = 0  # deals that every pairing has
        self._most_deals = most_deals
        self._seconds = seconds
        self._began: float | None = None  # when the first block was asked for
        self._done = 0
        self._step = (0.0, 0)  # when it began, and the games done by then
        self._cut_short = False
        super().__init__(store, rules, 1, groups, among)

    @property
    def bots(self) -> dict[int, BotVersion]:
        return self._missing.playing

    def next_block(self, running: Container[SeatedBot]) -> PlannedBlock | None:
        if self._began is None:
            self._began = monotonic()
            self._step = self._began, 0
        planned = super().next_block(running)
        self._cut_short |= planned is not None and self._left() <= 0
        return None if self._cut_short else planned

    def note_stored(self, block: Block, stored: Stored) -> None:
        super().note_stored(block, stored)
        self._done += len(stored.games)

    def plan_more(self) -> bool:
        if self._cut_short:
            return False
        if super().plan_more():
            return True
        self.level = self._deals
        playing = self._missing.playing.keys() - self._withdrawn
        if self.level >= self._most_deals or len(playing) < self._rules.players:
            return False
        since, before = self._step
        played = self._done - before
        affordable = played / (monotonic() - since) * self._left()
        step = min(self.level, self._most_deals - self.level)
        while (games := self._plan_to(self.level + step, playing)) > _STEP_SHARE * affordable:
            if step == 1:
                break
            step //= 2
        if played and games > affordable:
            self._plan_to(self.level, playing)
            return False
        self._step = (monotonic(), self._done) if games else self._step
        return True

    def progress(self, workers: int) -> Progress:
        left = max(0.0, self._left())
        expected = self._done * self._seconds / max(self._seconds - left, 1e-3)
        return Progress(self._done, max(1, int(expected)), left)

    def _left(self) -> float:
        return self._seconds - (0 if self._began is None else monotonic() - self._began)

    def _plan_to(self, deals: int, among: Container[int]) -> int:
        """Returns the games that are then missing."""
        self._deals = deals
        self._plan(among)
        return self._missing.games().total()
