"""The turn order of `classic`: one card at a time is on offer, and eleven on the table win."""

from collections.abc import Sequence
from random import Random
from typing import Self

from conquian.engine import bits
from conquian.engine.codes import FORCE, PASS, TURN, Options, Step
from conquian.engine.memo import Memo
from conquian.engine.round import Round, Sight
from conquian.outcome import Phase
from conquian.rules import Rules

TURNED, PASSED, DISCARDED = Phase.TURNED, Phase.PASSED, Phase.DISCARDED
DECLINED, FORCED = Phase.DECLINED, Phase.FORCED


_PASS: Options = ((PASS, 0),)
_PASS_OR_FORCE: Options = ((PASS, 0), (FORCE, 0))
_NEAR: Memo[int, int] = Memo(lambda table: bits.completers(table, False))


def fits(card: int, table: int) -> bool:
    return card & _NEAR[table] != 0 and bits.splits(table | card, False)


class ClassicRound(Round):
    """Most cards on offer are of no use to a seat, and `_useful` rules those out at a glance."""

    __slots__ = ("_useful",)

    def __init__(
        self, rules: Rules, pack: Sequence[int], leader: int, number: int, scores: tuple[int, ...]
    ) -> None:
        super().__init__(rules, pack, leader, number, scores)
        self._useful = [self._useful_to(0), self._useful_to(1)]
        self._turn(leader)

    def options(self) -> Options:
        phase, seat, card = self.phase, self.seat, self.offer
        if phase is TURNED or phase is DISCARDED:
            options = _PASS
        elif phase is PASSED:
            options = _PASS_OR_FORCE if fits(card, self.tables[1 - seat]) else _PASS
        elif phase is FORCED:
            options = ()
        else:
            return _PASS_OR_FORCE if phase is DECLINED else ()
        if card & self._useful[seat]:
            hand = self.hands[seat]
            for laid in bits.lays(self.tables[seat] | card, hand, False):
                options = (*options, (laid | card, hand ^ laid))
        return options

    def play(self, move: int) -> None:
        phase, seat, card = self.phase, self.seat, self.offer
        other = 1 - seat
        self.history.append((seat, move, card))
        if move == PASS:
            if phase is TURNED:
                self.seat, self.phase = other, PASSED
            elif phase is not DECLINED and fits(card, self.tables[seat]):
                self.seat, self.phase = other, DECLINED
            else:
                # The card is dead. Whoever did not turn or discard it turns the next.
                self.pile.append(card)
                self._turn(other if phase is DECLINED else seat)
        elif move == FORCE:
            self.seat, self.phase = other, FORCED
        elif discard := self._lay(move):
            self.seat, self.phase, self.offer = other, DISCARDED, discard
            self._useful[seat] = self._useful_to(seat)
        else:
            self._end(seat, 1)  # nothing was left to discard, so eleven are down

    def _turn(self, seat: int) -> None:
        if not self.stock:
            self._end(None, 0)
            return
        self.offer = card = self.stock.pop()
        self.seat, self.phase = seat, TURNED
        self.shown |= card
        self.history.append((seat, TURN, card))

    def _skip_idle_cards(self) -> None:
        useful = self._useful[0] | self._useful[1]
        while (card := self.offer) and not card & useful:  # both must pass, and it is dead
            self.history += (self.seat, PASS, card), (1 - self.seat, PASS, card)
            self.seat = 1 - self.seat
            self.pile.append(card)
            self._turn(self.seat)

    def _useful_to(self, seat: int) -> int:
        return bits.completers(self.hands[seat] | self.tables[seat], False)

    @classmethod
    def sample(cls, rules: Rules, sight: Sight, history: Sequence[Step], rng: Random) -> Self:
        new = super().sample(rules, sight, history, rng)
        new._useful = [new._useful_to(0), new._useful_to(1)]
        return new

    def copy(self) -> Self:
        new = super().copy()
        new._useful = self._useful[:]
        return new
