"""The turn order of `classic`: one card at a time is on offer, and eleven on the table win."""

from conquian._engine.bits import size
from conquian._engine.codes import FORCE, PASS, TURN
from conquian._engine.melds import NO_LAY, fits, next_lay
from conquian._engine.round import NOBODY, OVER, Round
from conquian._extension import cython
from conquian._extension.c_types import Int, Mask, Object
from conquian.outcome import Phase

TURNED = cython.declare(Object, Phase.TURNED)
PASSED = cython.declare(Object, Phase.PASSED)
DISCARDED = cython.declare(Object, Phase.DISCARDED)
DECLINED = cython.declare(Object, Phase.DECLINED)
FORCED = cython.declare(Object, Phase.FORCED)


@cython.final
@cython.cclass
class ClassicRound(Round):
    @cython.cfunc
    def begin(self) -> None:
        self._turn(self.leader)

    @cython.cfunc
    def blank(self) -> Round:
        return ClassicRound.__new__(ClassicRound)

    @cython.cfunc
    def words(self) -> Mask:
        if self.phase is FORCED or self.phase is OVER:
            return 0
        if self.phase is DECLINED:
            return PASS | FORCE
        if self.phase is PASSED and fits(self.offer, self.tables[self.seat ^ 1]):
            return PASS | FORCE
        return PASS

    @cython.cfunc
    def lay_after(self, last: Mask) -> Mask:
        if self.phase is DECLINED or self.phase is OVER:
            return NO_LAY
        return next_lay(self.tables[self.seat] | self.offer, self.hands[self.seat], False, last)

    @cython.ccall
    def play(self, move: Mask) -> None:
        other: Int = self.seat ^ 1
        self.note(self.seat, move, self.offer)
        if move == FORCE:
            self.seat, self.phase = other, FORCED
        elif move != PASS:
            self.offer = self.put_down(move)
            if self.offer:
                self.seat, self.phase = other, DISCARDED
            else:
                self.finish()  # nothing was left to discard, so eleven are down
        elif self.phase is TURNED:
            self.seat, self.phase = other, PASSED
        elif self.phase is not DECLINED and fits(self.offer, self.tables[self.seat]):
            self.seat, self.phase = other, DECLINED
        else:
            # The card is dead. Whoever did not turn or discard it turns the next.
            if self.recording:
                self.pile.append(self.offer)
            self._turn(other if self.phase is DECLINED else self.seat)

    @cython.ccall
    def finish(self) -> None:
        seat: Int
        for seat in range(2):
            if size(self.tables[seat]) == 11:
                self.end(seat, 1)
                return
        self.end(NOBODY, 0)

    @cython.cfunc
    def _turn(self, seat: Int) -> None:
        if not self.stock:
            self.finish()
            return
        self.offer = self.stock.pop()
        self.seat, self.phase = seat, TURNED
        self.shown |= self.offer
        self.note(seat, TURN, self.offer)
