"""The turn order of `rummy`: draw or take, meld, discard; and how a round is scored."""

from __future__ import annotations

from typing import TYPE_CHECKING

from conquian._engine.bits import deadwood, size
from conquian._engine.codes import DRAW, TURN
from conquian._engine.melds import NO_LAY, completers, next_lay
from conquian._engine.round import NOBODY, OVER, Round
from conquian._extension import cython
from conquian._extension.c_types import Flag, Int, Mask, Object
from conquian.outcome import Phase

if TYPE_CHECKING:
    from conquian.rules import Rules

START = cython.declare(Object, Phase.START)
DRAWN = cython.declare(Object, Phase.DRAWN)


@cython.ccall
def count_hand(hand: Mask, by_cards: Flag) -> Int:
    """What a hand counts against its holder when a round ends."""
    return size(hand) if by_cards else deadwood(hand)


@cython.final
@cython.cclass
class RummyRound(Round):
    depth: Int  # how far down the pile the card on offer lies
    by_cards: Flag

    def __init__(self, rules: Rules, leader: Int, number: Int, scores: tuple[int, ...]) -> None:
        Round.__init__(self, rules, leader, number, scores)
        self.high = True
        self.depth = 2 if rules.pickup == "second" else 1
        self.by_cards = rules.scoring == "cards"

    @cython.cfunc
    def begin(self) -> None:
        self.shown = self.stock.pop()
        self.pile.append(self.shown)
        self.note((self.leader - 1) % self.players, TURN, self.shown)
        self._start_turn(self.leader)

    @cython.cfunc
    def words(self) -> Mask:
        return DRAW if self.phase is START else 0

    @cython.cfunc
    def lay_after(self, last: Mask) -> Mask:
        if self.phase is OVER or (self.phase is START and not self.offer):
            return NO_LAY
        down: Mask = self.tables[self.seat] | self.offer
        while (last := next_lay(down, self.hands[self.seat], True, last)) != NO_LAY:
            if self.phase is DRAWN or self.extends or self.offer & completers(last, True):
                break
        return last

    @cython.ccall
    def play(self, move: Mask) -> None:
        if move == DRAW:
            self.drawn = self.stock.pop()
            self.hands[self.seat] |= self.drawn
            self.note(self.seat, DRAW, self.drawn & self.shown)
            self.phase, self.offer = DRAWN, 0
            return
        self.note(self.seat, move, self.offer)
        if self.offer:
            del self.pile[-self.depth]
        discard: Mask = self.put_down(move)
        if discard:
            self.pile.append(discard)
        self.drawn = 0
        if not self.hands[self.seat] or (not self.stock and not self.turnovers_left):
            self.finish()
            return
        if not self.stock:
            self.turnovers_left -= 1
            self.stock, self.pile = self.pile[-2::-1], self.pile[-1:]
        self._start_turn((self.seat + 1) % self.players)

    @cython.ccall
    def finish(self) -> None:
        counts = [count_hand(self.hands[seat], self.by_cards) for seat in range(self.players)]
        least = min(counts)
        if counts.count(least) > 1:
            self.end(NOBODY, 0)
        else:
            margin = sum(counts) - least * len(counts)
            self.end(counts.index(least), 1 if self.rules.scoring == "single" else margin)

    @cython.cfunc
    def blank(self) -> Round:
        new: RummyRound = RummyRound.__new__(RummyRound)
        new.depth, new.by_cards = self.depth, self.by_cards
        return new

    @cython.cfunc
    def _start_turn(self, seat: Int) -> None:
        self.seat, self.phase = seat, START
        self.offer = self.pile[-self.depth] if len(self.pile) >= self.depth else 0
